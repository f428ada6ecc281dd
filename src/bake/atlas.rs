//! Puts the sheets of a bake into one lightmap.

use super::packing::{Slot, pack};
use crate::light::bake::Sheet;
use crate::render::baked::BakedLight;
use glam::{UVec2, Vec2, Vec2Swizzles};

/// Phones are sure to take a texture this wide. The budget of texels keeps it from being taller.
const WIDEST: u32 = 4096;

pub struct Atlas {
    pub size: UVec2,
    /// The slot of each sheet, and its size there.
    slots: Vec<(Slot, UVec2)>,
    /// The number of sheets in a row of their table.
    table_width: u32,
}

impl Atlas {
    pub fn of<T>(sheets: &[Sheet<T>]) -> Self {
        let kept = |sheet: &Sheet<T>| if sheet.texels.len() == 1 { UVec2::ONE } else { sheet.size };
        let sizes = Vec::from_iter(sheets.iter().map(kept));
        let (slots, pages) = pack(&sizes, UVec2::new(WIDEST, u32::MAX / 2));
        Self {
            size: pages.first().copied().unwrap_or(UVec2::ONE),
            slots: slots.into_iter().zip(sizes).collect(),
            table_width: sheets.len().isqrt() as u32 + 1,
        }
    }

    pub fn texels<T: Copy + Default>(&self, sheets: &[Sheet<T>]) -> Vec<T> {
        let mut texels = vec![T::default(); self.size.element_product() as usize];
        for (sheet, (slot, _)) in sheets.iter().zip(&self.slots) {
            for (&texel, index) in sheet.texels.iter().zip(0..) {
                let at = slot.texel(UVec2::new(index % sheet.size.x, index / sheet.size.x));
                texels[(at.y * self.size.x + at.x) as usize] = texel;
            }
        }
        texels
    }

    pub fn table(&self) -> Vec<[f32; 4]> {
        let ends = |(slot, size): &(Slot, UVec2)| {
            let [first, last] =
                [UVec2::ZERO, size - 1].map(|at| slot.place(at.as_vec2(), self.size));
            [first.x, first.y, last.x, last.y]
        };
        let padded = self.slots.iter().map(ends).chain(std::iter::repeat([0.0; 4]));
        padded.take(self.table_width.pow(2) as usize).collect()
    }

    /// The place is in texels from the middle of the sheet's first.
    pub fn second_uv(&self, sheet: u32, place: Vec2) -> [f32; 2] {
        let (slot, size) = self.slots[sheet as usize];
        let shares = (place / (size - 1).max(UVec2::ONE).as_vec2()).clamp(Vec2::ZERO, Vec2::ONE);
        BakedLight::second_uv(
            sheet,
            if slot.is_transposed { shares.yx() } else { shares },
            self.table_width,
        )
    }
}
