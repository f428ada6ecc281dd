//! The uniforms of one draw call. glium looks each up by name, so a call sets only those it needs.

use super::lights;
use crate::light::Rgb;
use glium::uniforms::{AsUniformValue, UniformBuffer, UniformValue, Uniforms};

#[derive(Default)]
pub struct Values<'a> {
    pub named: Vec<(&'static str, UniformValue<'a>)>,
    pub lights: Option<&'a UniformBuffer<lights::Block>>,
}

impl<'a> Values<'a> {
    pub fn set(&mut self, name: &'static str, value: impl Uniform<'a>) {
        self.named.push((name, value.uniform()));
    }

    pub fn set_if(&mut self, is_read: bool, name: &'static str, value: impl Uniform<'a>) {
        self.named.extend(is_read.then(|| (name, value.uniform())));
    }
}

impl Uniforms for Values<'_> {
    fn visit_values<'a, F: FnMut(&str, UniformValue<'a>)>(&'a self, mut visit: F) {
        self.named.iter().for_each(|&(name, value)| visit(name, value));
        self.lights.iter().for_each(|lights| visit("Lights", lights.as_uniform_value()));
    }
}

/// Unlike glium's own trait, this takes a value without borrowing it.
pub trait Uniform<'a> {
    fn uniform(self) -> UniformValue<'a>;
}

macro_rules! uniforms {
    ($($kind:ty => $make:expr),*) => {$(
        impl<'a> Uniform<'a> for $kind {
            fn uniform(self) -> UniformValue<'a> {
                $make(self)
            }
        }
    )*};
}

uniforms! {
    UniformValue<'a> => std::convert::identity,
    bool => UniformValue::Bool,
    f32 => UniformValue::Float,
    [f32; 2] => UniformValue::Vec2,
    [f32; 3] => UniformValue::Vec3,
    [f32; 4] => UniformValue::Vec4,
    [[f32; 3]; 3] => UniformValue::Mat3,
    [[f32; 4]; 4] => UniformValue::Mat4,
    Rgb => |light: Rgb| UniformValue::Vec3(light.into())
}
