//! Asks for memory ahead of need. With thousands of agents or a large mesh, most of the time is spent waiting for that.

const LINE: usize = 64;
/// Of anything larger than this many bytes, the processor follows on by itself.
const MOST: usize = 1024;

/// Starts to bring a value into the cache, and does not wait for it.
#[inline(always)]
pub(crate) fn prefetch<T: ?Sized>(value: &T) {
    let (start, size) = (std::ptr::from_ref(value).cast::<i8>(), size_of_val(value).min(MOST));
    let mut offset = 0;
    while offset < size {
        line(start.wrapping_add(offset));
        offset += LINE;
    }
    if align_of_val(value) < LINE && size > align_of_val(value) {
        line(start.wrapping_add(size - 1));
    }
}

#[inline(always)]
#[allow(unsafe_code)]
fn line(address: *const i8) {
    // SAFETY: a prefetch is a hint. It changes nothing that a program can see, and faults on no address.
    #[cfg(all(target_arch = "x86_64", target_feature = "sse"))]
    unsafe {
        std::arch::x86_64::_mm_prefetch::<{ std::arch::x86_64::_MM_HINT_T0 }>(address);
    }
    // SAFETY: a prefetch is a hint on this processor too.
    #[cfg(target_arch = "aarch64")]
    unsafe {
        std::arch::asm!("prfm pldl1keep, [{}]", in(reg) address, options(nostack, readonly, preserves_flags));
    }
    _ = address;
}
