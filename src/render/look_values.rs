//! The uniforms that a look gives a shader.

use super::uniforms::Values;
use super::variant::Variant;
use crate::base::geometry::linear_to_srgb;
use crate::world::{Alpha, Look, Texture};

/// Sets all but the samplers, and returns the name and the map of each of those.
pub fn add(
    look: &Look,
    variant: &Variant,
    into: &mut Values,
) -> impl Iterator<Item = (&'static str, Texture)> + use<> {
    let [r, g, b, alpha] = look.color;
    let [r, g, b] = match (variant.linear, variant.adapts) {
        (false, _) => [r, g, b].map(linear_to_srgb),
        // The tone mapping takes a square root in place of the sRGB curve. See `sky.glsl`.
        (true, true) => [r, g, b].map(|channel| linear_to_srgb(channel).powi(2)),
        (true, false) => [r, g, b],
    };
    into.set("base_color", [r, g, b, alpha]);
    if let Alpha::Cutout(cutoff) = look.alpha {
        into.set("cutoff", cutoff);
    }
    let glow = look.glow.map(|channel| if variant.real { channel } else { channel.min(1.0) });
    into.set_if(variant.glowing, "glow", glow);
    into.set_if(variant.glossy, "finish", [look.roughness, look.metal]);
    let (normal_map, normal) = look.normal_map.unzip();
    let (occlusion_map, occlusion) = look.occlusion_map.unzip();
    into.set_if(variant.normal_map > 0, "normal_strength", normal.unwrap_or(0.0));
    into.set_if(variant.occlusion_map > 0, "occlusion_strength", occlusion.unwrap_or(0.0));
    let maps = [
        (["base_image", "base_u", "base_v"], look.texture, variant.base_map),
        (["glow_image", "glow_u", "glow_v"], look.glow_map, variant.glow_map),
        (["finish_image", "finish_u", "finish_v"], look.finish_map, variant.finish_map),
        (["normal_image", "normal_u", "normal_v"], normal_map, variant.normal_map),
        (["occlusion_image", "occlusion_u", "occlusion_v"], occlusion_map, variant.occlusion_map),
    ];
    let samplers = maps.map(|([image, u, v], texture, uv_set)| {
        let texture = texture.filter(|_| uv_set > 0)?;
        into.set(u, texture.transform.rows()[0]);
        into.set(v, texture.transform.rows()[1]);
        Some((image, texture))
    });
    samplers.into_iter().flatten()
}
