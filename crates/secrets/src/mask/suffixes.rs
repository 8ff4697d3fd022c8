//! Places in the needles, sorted by the text that starts there, behind a Bloom filter.
//!
//! A place takes four bytes. Thousands of tokens may share a start, as those of one Slack workspace
//! do, so a lookup gives only the few places that agree with the text the longest.

/// How many bytes decide the order. The limit keeps a repetitive secret cheap to sort.
const DEPTH: usize = 256;
/// How many places a lookup takes on each side of where the text would stand.
pub const NEIGHBOURS: usize = 8;
/// The most places in one sorted list, which bounds the memory that sorting takes.
const MAX_LIST: usize = 1 << 20;
const MAX_FILTER_WORDS: usize = 1 << 20;

/// `WIDTH` is the length of a gram: the bytes that a place must share with the text to be found.
#[derive(Clone, Default)]
pub struct Suffixes<const WIDTH: usize> {
    /// The places of needles of which a piece is enough, and of those that must match whole. They are
    /// kept apart, or many of the second kind could crowd out a match of the first.
    groups: [Group; 2],
    /// A few bits of one word for each gram. This turns away nearly every place of a text.
    filter: Vec<u64>,
}

#[derive(Clone, Default)]
struct Group {
    /// Each is sorted, and about twice as long as the next, so that adding a secret sorts little.
    lists: Vec<Vec<u32>>,
    unsorted: Vec<u32>,
}

/// The places of a list that sort before a text, and the others.
type Split<'a> = (&'a [u32], &'a [u32]);

impl Group {
    fn sort(&mut self, needles: &[u8]) {
        let mut places = std::mem::take(&mut self.unsorted);
        if places.is_empty() {
            return;
        }
        let fits = |list: usize, new: usize| list <= 2 * new && list + new <= MAX_LIST;
        while let Some(list) = self.lists.pop_if(|list| fits(list.len(), places.len())) {
            places.extend(list);
        }
        // Sorting by the first eight bytes first spares nearly all visits to the needles.
        let key = |place: u32| (gram(suffix(needles, place), 8).to_be_bytes(), place);
        let mut keyed: Vec<_> = places.drain(..).map(key).collect();
        keyed.sort_unstable_by_key(|(gram, _)| u64::from_be_bytes(*gram));
        for equal in keyed.chunk_by_mut(|a, b| a.0 == b.0).filter(|equal| equal.len() > 1) {
            equal.sort_unstable_by_key(|&(_, place)| (suffix(needles, place), place));
        }
        places.extend(keyed.iter().map(|(_, place)| place));
        places.shrink_to_fit();
        self.lists.push(places);
    }
}

/// The first bytes of a text, as a number that sorts as they do.
#[inline]
fn gram(text: &[u8], width: usize) -> u64 {
    let padded = || std::array::from_fn(|index| *text.get(index).unwrap_or(&0));
    let bytes = text.first_chunk().copied().unwrap_or_else(padded);
    u64::from_be_bytes(bytes) & (u64::MAX << (64 - 8 * width))
}

fn suffix(needles: &[u8], place: u32) -> &[u8] {
    let rest = needles.get(place as usize..).unwrap_or_default();
    rest.get(..DEPTH).unwrap_or(rest)
}

/// Words with about three bits set. Looking one up is quicker than computing it.
static BITS: [u64; 1024] = {
    let mut words = [0; 1024];
    let (mut rest, mut random) = (words.as_mut_slice(), 1u64);
    while let [word, others @ ..] = rest {
        random = random.wrapping_mul(0x5851_f42d_4c95_7f2d).wrapping_add(1);
        *word = 1 << (random >> 58) | 1 << (random >> 52 & 63) | 1 << (random >> 46 & 63);
        rest = others;
    }
    words
};

/// For a gram, a word of a filter with this many words, and some of its bits.
#[inline]
fn slot(gram: u64, words: usize) -> (usize, u64) {
    let hash = gram.swap_bytes().wrapping_mul(0x9e37_79b9_7f4a_7c15);
    let bits = BITS.get((hash >> 54) as usize).copied().unwrap_or_default();
    ((hash >> 32) as usize & words.wrapping_sub(1), bits)
}

impl<const WIDTH: usize> Suffixes<WIDTH> {
    pub fn add(&mut self, needles: &[u8], places: std::ops::Range<u32>, is_whole: bool) {
        if self.waiting() + places.len() > MAX_LIST {
            self.sort(needles);
        }
        let [pieces, wholes] = &mut self.groups;
        let group = if is_whole { wholes } else { pieces };
        group.unsorted.extend(places);
    }

    /// Takes in the places that were added. Lookups find only those that have been.
    pub fn sort(&mut self, needles: &[u8]) {
        if self.waiting() > 0 {
            self.mark(needles);
            self.groups.iter_mut().for_each(|group| group.sort(needles));
        }
    }

    fn waiting(&self) -> usize {
        self.groups.iter().map(|group| group.unsorted.len()).sum()
    }

    /// Sets the bits of new places, in a larger filter if this one is getting full.
    fn mark(&mut self, needles: &[u8]) {
        let lists = || self.groups.iter().flat_map(|group| &group.lists);
        let count = self.waiting() + lists().map(Vec::len).sum::<usize>();
        let must_grow = count > 3 * self.filter.len() && self.filter.len() < MAX_FILTER_WORDS;
        if must_grow {
            self.filter = vec![0; (count / 2).next_power_of_two().clamp(1024, MAX_FILTER_WORDS)];
        }
        let old = lists().filter(|_| must_grow).flatten();
        for &place in old.chain(self.groups.iter().flat_map(|group| &group.unsorted)) {
            let (word, bits) = slot(gram(suffix(needles, place), WIDTH), self.filter.len());
            if let Some(word) = self.filter.get_mut(word) {
                *word |= bits;
            }
        }
    }

    /// The first of every `STRIDE`th place of a text, from `at` on, that the filter lets through.
    pub fn next_candidate<const STRIDE: usize>(&self, text: &[u8], mut at: usize) -> Option<usize> {
        if self.filter.is_empty() {
            return None;
        }
        let may_be_known = |gram: u64| {
            let (word, bits) = slot(gram, self.filter.len());
            self.filter.get(word).is_some_and(|word| word & bits == bits)
        };
        // This loop is where masking spends its time. Its steps are fixed, so the compiler unrolls it.
        while let Some(block) = text.get(at..).and_then(<[u8]>::first_chunk::<48>) {
            let is_candidate =
                |step: &usize| may_be_known(gram(block.split_at(step * STRIDE).1, WIDTH));
            if let Some(step) = (0..8).find(is_candidate) {
                return Some(at + step * STRIDE);
            }
            at += 8 * STRIDE;
        }
        (at..text.len()).step_by(STRIDE).find(|&at| {
            text.get(at..at + WIDTH).is_some_and(|bytes| may_be_known(gram(bytes, WIDTH)))
        })
    }

    /// The places that share a gram with a text, and agree with it the longest.
    pub fn nearest<'a>(&'a self, needles: &'a [u8], text: &'a [u8]) -> impl Iterator<Item = u32> {
        let start = gram(text, WIDTH);
        let shares_gram = move |place: &&u32| gram(suffix(needles, **place), WIDTH) == start;
        let around = self.around(needles, text).flat_map(move |(before, after)| {
            let before = before.iter().rev().take(NEIGHBOURS).take_while(shares_gram);
            before.chain(after.iter().take(NEIGHBOURS).take_while(shares_gram))
        });
        around.copied()
    }

    /// Every place at which a short text stands.
    pub fn starting_with<'a>(
        &'a self,
        needles: &'a [u8],
        text: &'a [u8],
    ) -> impl Iterator<Item = u32> {
        let has_text = move |place: &&u32| suffix(needles, **place).starts_with(text);
        let around = self.around(needles, text);
        around.flat_map(move |(_, after)| after.iter().take_while(has_text)).copied()
    }

    /// Each list, split where a text would stand in it.
    fn around<'a>(&'a self, needles: &'a [u8], text: &'a [u8]) -> impl Iterator<Item = Split<'a>> {
        // Comparing the first eight bytes as a number nearly always decides.
        let key = |text| (gram(text, 8), text);
        let text = key(text.get(..DEPTH).unwrap_or(text));
        self.groups.iter().flat_map(|group| &group.lists).map(move |list| {
            list.split_at(list.partition_point(|&place| key(suffix(needles, place)) < text))
        })
    }
}
