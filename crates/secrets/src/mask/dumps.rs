//! A secret in hex, and as the programs that dump bytes print it.

use data_encoding::HEXLOWER;

use super::needle::Form::{Dump, Encoded, Text};
use super::needle::{Needle, RUN};

/// The bytes of a secret that count in a dump, where a line may hold few of them.
const DUMPED_BYTES: usize = 5;

pub fn needles(bytes: &[u8]) -> Vec<Needle> {
    let digits = HEXLOWER.encode(bytes);
    let pairs = Vec::from_iter((0..bytes.len()).filter_map(|at| digits.get(2 * at..2 * at + 2)));
    let spaced = pairs.join(" ");
    // The length of that many bytes, if each takes `width` characters with what follows it.
    let run_of = |width: usize| (DUMPED_BYTES - 1) * width + 2;
    vec![
        Needle { text: digits.clone(), min: RUN, form: Encoded },
        Needle { text: digits.to_uppercase(), min: RUN, form: Encoded },
        Needle { text: pairs.join(":"), min: run_of(3), form: Text },
        // xxd -i
        Needle { text: pairs.join(", 0x"), min: run_of(6), form: Text },
        // od -t x1, and hexdump -C
        Needle { text: spaced.clone(), min: run_of(3), form: Dump },
        // Format-Hex
        Needle { text: spaced.to_uppercase(), min: run_of(3), form: Dump },
        // xxd
        Needle { text: in_twos(&pairs, 0), min: RUN, form: Dump },
        Needle { text: in_twos(&pairs, 1), min: RUN, form: Dump },
        // hexdump, and od -x
        Needle { text: in_swapped_twos(&pairs, 0), min: RUN, form: Text },
        Needle { text: in_swapped_twos(&pairs, 1), min: RUN, form: Text },
        // od -c
        Needle { text: as_characters(bytes), min: run_of(4) + 3, form: Text },
    ]
}

/// Groups of two bytes. A secret at an odd offset has one byte in a group before those.
fn in_twos(pairs: &[&str], odd_bytes: usize) -> String {
    let (first, rest) = pairs.split_at(odd_bytes.min(pairs.len()));
    let groups = std::iter::once(first).chain(rest.chunks(2)).filter(|group| !group.is_empty());
    Vec::from_iter(groups.map(|group| group.concat())).join(" ")
}

/// The same with each group's bytes swapped. A group that has another text's byte is left out.
fn in_swapped_twos(pairs: &[&str], odd_bytes: usize) -> String {
    let (groups, _) = pairs.get(odd_bytes..).unwrap_or_default().as_chunks();
    Vec::from_iter(groups.iter().map(|[first, second]| format!("{second}{first}"))).join(" ")
}

fn as_characters(bytes: &[u8]) -> String {
    let column = |&byte: &u8| match byte {
        b' '..=b'~' => format!("{:>4}", char::from(byte)),
        _ => format!(" {byte:03o}"),
    };
    String::from_iter(bytes.iter().map(column)).trim().into()
}
