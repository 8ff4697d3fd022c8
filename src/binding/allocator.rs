//! `malloc` and `free` for emnapi, which copies buffers into WebAssembly's memory.
#![allow(unsafe_code)]

/// A block starts with its own length. This unit suits the alignment of any buffer.
type Unit = u64;

#[unsafe(no_mangle)]
extern "C" fn malloc(size: usize) -> *mut Unit {
    let length = size / size_of::<Unit>() + 2;
    let mut block = vec![0; length].into_boxed_slice();
    if let Some(first) = block.first_mut() {
        *first = length as Unit;
    }
    Box::into_raw(block).cast::<Unit>().wrapping_add(1)
}

#[unsafe(no_mangle)]
unsafe extern "C" fn free(data: *mut Unit) {
    let start = data.wrapping_sub(1);
    if !data.is_null() {
        // SAFETY: emnapi frees, once, only what `malloc` gave it.
        drop(unsafe { Box::from_raw(std::ptr::slice_from_raw_parts_mut(start, *start as usize)) });
    }
}
