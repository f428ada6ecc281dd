//! The same shaders and uniforms for a web page to draw with, as JSON. WebGL 2 takes this GLSL as it is.

use super::baked::BakedLight;
use super::detail::Haste;
use super::exposure::{ADAPTING_TIME, LOCAL_ADAPTATION};
use super::fill::{Fill, shade_by_facing};
use super::frame_plan::{Driver, FramePlan, Step};
use super::lens::DepthPath;
use super::lights::{LIGHTS_A_FRAME, packed};
use super::shaders::{Screen, Shader, defines};
use super::shot::Shot;
use super::uniforms::Values;
use super::variant::{Attributes, LightLookup, RealConditions, Role, Variant};
use super::{gain, look_values};
use crate::base::Affine;
use crate::base::geometry::Vec3;
use crate::light::{Rgb, SIDES, Sky};
use crate::scene::Scene;
use crate::world::{Light, Look, Texture};
use glium::uniforms::UniformValue;
use serde_json::{Map, Value, json};

const HEADER: &str = "#version 300 es\nprecision highp float;\nprecision highp sampler2D;\n";

/// How to draw some triangles of one look.
pub struct Call {
    pub program: usize,
    pub uniforms: Value,
    /// The name and the map of each sampler.
    pub maps: Vec<(&'static str, Texture)>,
    /// The attributes that the program reads.
    pub reads: Attributes,
}

pub struct WebShading<'a> {
    scene: &'a Scene,
    plan: FramePlan,
    programs: Vec<(Shader, Variant)>,
    /// The lights that the shaders read, in their order, each with its number in the scene.
    lights: Vec<(usize, Light)>,
    /// The number of lights that there was no room for.
    pub lights_left_out: usize,
}

impl<'a> WebShading<'a> {
    pub fn new(shot: Shot<'a>, baked: Option<&BakedLight>) -> Self {
        let real = baked.map(|&BakedLight { sky, adapts, ref environment_maps, .. }| {
            let has_environment_map = !environment_maps.is_empty();
            RealConditions {
                sky,
                adapts,
                sees_sun: true,
                has_environment_map,
                is_baked: true,
                traced: None,
            }
        });
        let driver = Driver { is_software: false, depth_path: DepthPath::MinusOneToOne };
        let (scene, mut plan) = (shot.scene, FramePlan::new(shot, driver, real, Haste::Waits));
        let is_read = |(index, _): &(usize, Light)| match real {
            Some(_) => scene.light_moves(*index),
            None => plan.conditions.uses_lights(),
        };
        let mut lights = Vec::from_iter(scene.lights().enumerate().filter(is_read));
        let lights_left_out = lights.drain(lights.len().min(LIGHTS_A_FRAME)..).count();
        let is_second = |(_, light): &(usize, Light)| light.physical && real.is_none();
        lights.sort_by_key(is_second);
        let first = lights.partition_point(|light| !is_second(light));
        plan.conditions.light_counts = [first as u8, (lights.len() - first) as u8];
        plan.conditions.gain = if plan.lifts_shadows { gain::for_scan(scene) } else { 1.0 };
        Self { scene, plan, programs: Vec::new(), lights, lights_left_out }
    }

    fn program(&mut self, program: (Shader, Variant)) -> usize {
        self.programs.iter().position(|known| *known == program).unwrap_or_else(|| {
            self.programs.push(program);
            self.programs.len() - 1
        })
    }

    pub fn call(&mut self, look: &Look, has: Attributes) -> Call {
        let conditions = self.plan.conditions;
        let look = if conditions.is_white { look.whitened() } else { *look };
        let look = conditions.real.map_or(look, |_| look.in_real_light(&self.scene.world.images));
        let variant =
            Variant::choose(&look, has, Role::Surface, false, LightLookup::Around, &conditions);
        let mut values = Values::default();
        let maps = look_values::add(&look, &variant, &mut values).collect();
        let reads = Attributes {
            uvs: [0, 1].map(|set| variant.reads_uv_set(set)),
            normals: variant.smooth,
            colors: variant.vertex_colors,
            is_impostor: false,
        };
        Call {
            program: self.program((Shader::Surface, variant)),
            uniforms: as_json(&values),
            maps,
            reads,
        }
    }

    /// Each light as its three vectors, with its place counted from `origin`, and with its number in the scene.
    pub fn lights(&self, origin: Vec3) -> impl Iterator<Item = (usize, [[f32; 4]; 3])> {
        let from_origin = Affine::moving(-origin);
        self.lights
            .iter()
            .map(move |(index, light)| (*index, packed(&light.transformed(&from_origin))))
    }

    /// The programs that the calls have named, and all that is the same in every frame.
    pub fn finish(mut self) -> Value {
        let (environment, conditions) = (&self.scene.world.environment, self.plan.conditions);
        let real = conditions.real.map(|RealConditions { sky, adapts, .. }| {
            let skyline = sky.is_daylight && !conditions.is_white;
            let program =
                (Shader::Screen(Screen::Sky), Variant { adapts, skyline, ..Variant::default() });
            let program = self.plan.steps.contains(&Step::Sky).then(|| self.program(program));
            daylight(&sky, adapts, program)
        });
        let mut sources: Vec<&str> = Vec::new();
        let mut number = |source: &'static str| {
            sources.extend((!sources.contains(&source)).then_some(source));
            sources.iter().position(|known| *known == source)
        };
        let program = |(shader, variant): &(Shader, Variant)| json!({"head": format!("{HEADER}{}", defines(variant)), "sources": shader.sources(variant).map(&mut number)});
        let programs = Vec::from_iter(self.programs.iter().map(program));
        let [near, far] = environment.fog.unwrap_or_default();
        json!({
            "programs": programs, "sources": sources, "real": real, "clear": self.plan.clear_color,
            "uniforms": {
                "ambient": self.plan.lights.ambient, "gain": [conditions.gain], "fog": [near, far - near],
                "background": environment.plain_background(), "viewer": [0, 0, 0, 1], "farthest": [1],
            },
        })
    }
}

/// What `RealLight` makes its uniforms from, before white balance and exposure.
fn daylight(sky: &Sky, adapts: bool, program: Option<usize>) -> Value {
    let (toward, color) = sky.sun.map_or_else(Default::default, |sun| (sun.toward, sun.color));
    let on_ground = sky.on_level_ground() + sky.sunlight_on(Rgb::Y);
    json!({
        "sky": program,
        "uniforms": {
            "zenith": sky.shown.zenith.to_array(), "horizon": sky.shown.horizon.to_array(), "sun_way": toward.to_array(),
            "sun_disc": (color * f32::from(sky.is_daylight)).to_array(),
        },
        "sun": color.to_array(),
        "ground": Fill::new(*sky, adapts).far_ground().to_array(),
        "skyDimming": LOCAL_ADAPTATION * on_ground.y * f32::from(adapts),
        "adaptingSeconds": ADAPTING_TIME,
        "shades": SIDES.map(shade_by_facing),
    })
}

fn as_json(values: &Values) -> Value {
    let numbers = |value: &UniformValue| match value {
        UniformValue::Float(value) => json!([value]),
        UniformValue::Vec2(values) => json!(values),
        UniformValue::Vec3(values) => json!(values),
        UniformValue::Vec4(values) => json!(values),
        _ => unreachable!("a look gives only floats and their vectors"),
    };
    Map::from_iter(values.named.iter().map(|(name, value)| (name.to_string(), numbers(value))))
        .into()
}
