//! Shelf packing of rectangles into the pages of an atlas, from the tallest down.

use glam::{UVec2, Vec2};

/// Where a rectangle lies. One that is taller than it is wide is transposed.
#[derive(Clone, Copy, Default)]
pub struct Slot {
    pub page: usize,
    pub corner: UVec2,
    pub is_transposed: bool,
}

impl Slot {
    pub fn texel(&self, own: UVec2) -> UVec2 {
        self.corner + if self.is_transposed { UVec2::new(own.y, own.x) } else { own }
    }

    /// From texels that count from the middle of the rectangle's first, to a share of a page of this size.
    pub fn place(&self, own: Vec2, page: UVec2) -> Vec2 {
        let own = if self.is_transposed { Vec2::new(own.y, own.x) } else { own };
        (self.corner.as_vec2() + own + 0.5) / page.as_vec2()
    }
}

/// Returns the slot of each rectangle, and the size of each page. Pages are about square, up to the largest size.
pub fn pack(sizes: &[UVec2], largest: UVec2) -> (Vec<Slot>, Vec<UVec2>) {
    let mut order = Vec::from_iter(0..sizes.len());
    order.sort_by_key(|&at| std::cmp::Reverse((sizes[at].min_element(), sizes[at].max_element())));
    let area: u64 = sizes.iter().map(|size| size.as_u64vec2().element_product()).sum();
    let widest = sizes.iter().map(|size| size.max_element()).max().unwrap_or(1);
    let width = (area.isqrt() as u32).next_power_of_two().min(largest.x).max(widest);
    let (mut slots, mut pages) = (vec![Slot::default(); sizes.len()], Vec::<UVec2>::new());
    let mut next = UVec2::new(width, 0);
    for at in order {
        let size = UVec2::new(sizes[at].max_element(), sizes[at].min_element());
        if next.x + size.x > width {
            if pages.last().is_none_or(|page| page.y + size.y > largest.y) {
                pages.push(UVec2::new(width, 0));
            }
            let page = pages.last_mut().expect("there is a page");
            (next, page.y) = (UVec2::new(0, page.y), page.y + size.y);
        }
        slots[at] = Slot { page: pages.len() - 1, corner: next, is_transposed: size != sizes[at] };
        next.x += size.x;
    }
    (slots, pages)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn no_two_rectangles_share_a_texel_and_little_is_wasted() {
        let mut random = fastrand::Rng::with_seed(1);
        let sizes =
            Vec::from_iter((0..900).map(|_| UVec2::new(random.u32(1..40), random.u32(1..40))));
        let (slots, pages) = pack(&sizes, UVec2::splat(256));
        let mut used = rustc_hash::FxHashSet::default();
        for (size, slot) in sizes.iter().zip(slots) {
            for at in 0..size.element_product() {
                let texel = slot.texel(UVec2::new(at % size.x, at / size.x));
                assert!(texel.cmplt(pages[slot.page]).all() && used.insert((slot.page, texel)));
            }
        }
        let room: u32 = pages.iter().map(|page| page.element_product()).sum();
        assert!(pages.iter().all(|page| page.max_element() <= 256));
        assert!(used.len() as f32 > 0.85 * room as f32, "{} of {room}", used.len());
    }
}
