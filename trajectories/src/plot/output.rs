//! Draws a scene into pictures, and opens the GPU only when the first one is asked for.

use throng::{Gpu, Offscreen, Picture, Renderer, Scene, Settings};

use crate::error::ShowError;
use crate::options::Options;

pub(crate) struct Output {
    gpu: Option<Gpu>,
    settings: Settings,
    renderer: Option<Renderer>,
    target: Option<Offscreen>,
}

impl Output {
    pub fn new(options: &Options) -> Self {
        Self { gpu: options.gpu.clone(), settings: options.settings, renderer: None, target: None }
    }

    pub fn draw(&mut self, scene: &Scene, size: [u32; 2]) -> Result<Picture, ShowError> {
        let renderer = match &mut self.renderer {
            Some(renderer) => renderer,
            None => {
                let gpu = self.gpu.clone().map_or_else(Gpu::new, Ok)?;
                self.renderer.insert(Renderer::new(&gpu, self.settings)?)
            }
        };
        let target = match self.target.take().filter(|target| target.size() == size) {
            Some(target) => self.target.insert(target),
            None => self.target.insert(Offscreen::new(renderer.gpu(), size[0], size[1])?),
        };
        renderer.render(scene, target.view())?;
        Ok(target.read()?)
    }
}
