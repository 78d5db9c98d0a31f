//! A window that shows a scene. This is the only code that touches winit.

mod error;
mod host;
mod input;
mod runner;
mod screen;
mod steering;

pub use error::WindowError;
pub use host::{Canvas, Frame, Host, Overlay};
pub use input::Input;
pub use runner::Window;
pub use winit::event::MouseButton;
pub use winit::keyboard::KeyCode;
