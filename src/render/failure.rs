//! The one message for whatever OpenGL refuses.

use crate::base::diagnostic::Diagnostic;

pub fn failed(cause: impl std::fmt::Display) -> Diagnostic {
    Diagnostic::error("opengl", format!("OpenGL failed: {cause}"))
        .advise("a smaller picture, smaller textures or a newer driver may help")
}
