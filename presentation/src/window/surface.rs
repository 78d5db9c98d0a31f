//! A window's surface, and the GPU and the renderer that draw on it. All are replaced together
//! when the device is lost.

use std::sync::Arc;
use std::time::Duration;

use wgpu::CurrentSurfaceTexture as Acquired;
use winit::window::Window;

use super::error::WindowError;
use super::host::{Canvas, Host};
use crate::render::device::gpu::Gpu;
use crate::render::error::RenderError;
use crate::render::renderer::Renderer;
use crate::render::settings::Settings;
use crate::render::stats::Stats;

/// A driver that has been reset takes a few seconds to come back.
const RECOVERY_TRIES: u32 = 20;
const RECOVERY_PAUSE: Duration = Duration::from_millis(250);
/// A surface that fails for this many frames in a row is not going to mend.
const MAX_FAILURES: u32 = 150;

#[derive(Clone, Debug)]
pub(super) struct Options {
    pub adapter: Option<String>,
    pub vsync: bool,
}

pub(super) struct WindowSurface {
    /// There is no surface from when it is lost until the next frame.
    surface: Option<wgpu::Surface<'static>>,
    configuration: wgpu::SurfaceConfiguration,
    is_configured: bool,
    failures: u32,
    /// This says why the surface last refused its configuration.
    error_message: Option<String>,
    renderer: Renderer,
    pub gpu: Gpu,
    pub stats: Stats,
    instance: wgpu::Instance,
    window: Arc<Window>,
}

impl WindowSurface {
    pub fn new(
        window: &Arc<Window>,
        options: &Options,
        settings: &Settings,
    ) -> Result<Self, WindowError> {
        let instance = Gpu::instance();
        let surface = instance.create_surface(Arc::clone(window)).map_err(|error| {
            // With no driver at all, that is the cause worth naming.
            Gpu::new().map_or_else(WindowError::from, |_| WindowError::system(error))
        })?;
        let gpu = Gpu::for_surface(&instance, &surface, options.adapter.as_deref())?;
        let configuration = configuration(&surface, &gpu, options.vsync)
            .ok_or_else(|| WindowError::system("the GPU offers no format to show it in"))?;
        let mut renderer = Renderer::new(&gpu, *settings)?;
        renderer.set_background_loading(true);
        Ok(Self {
            surface: Some(surface),
            configuration,
            is_configured: false,
            failures: 0,
            error_message: None,
            renderer,
            gpu,
            stats: Stats::default(),
            instance,
            window: Arc::clone(window),
        })
    }

    /// Calls [`new`](Self::new) again and again until the driver is back, or the tries run out.
    pub fn recover(
        window: &Arc<Window>,
        options: &Options,
        settings: &Settings,
    ) -> Result<Self, WindowError> {
        for _ in 1..RECOVERY_TRIES {
            match Self::new(window, options, settings) {
                Ok(surface) => return Ok(surface),
                Err(_) => std::thread::sleep(RECOVERY_PAUSE),
            }
        }
        Self::new(window, options, settings)
    }

    /// wgpu tells of a destroyed device only when it is polled.
    pub fn is_lost(&self) -> bool {
        self.gpu.device().poll(wgpu::PollType::Poll).is_err() || self.gpu.is_lost()
    }

    /// Gives the last size that was not empty.
    pub fn size(&self) -> [u32; 2] {
        [self.configuration.width, self.configuration.height]
    }

    /// Gives the next picture to draw on, unless none can be shown now.
    pub fn acquire(&mut self) -> Result<Option<wgpu::SurfaceTexture>, WindowError> {
        let most = self.gpu.device().limits().max_texture_dimension_2d;
        let size = <[u32; 2]>::from(self.window.inner_size()).map(|side| side.min(most));
        if size.contains(&0) {
            return Ok(None);
        }
        self.is_configured &= size == self.size();
        [self.configuration.width, self.configuration.height] = size;

        // The window can change at any moment, so an error here is no fault of the program's.
        let scope = self.gpu.device().push_error_scope(wgpu::ErrorFilter::Validation);
        let acquired = match self.try_to_acquire() {
            Acquired::Outdated | Acquired::Lost => self.try_to_acquire(),
            acquired => acquired,
        };
        let error_message = pollster::block_on(scope.pop()).map(|error| error.to_string());
        match acquired {
            Acquired::Success(picture) | Acquired::Suboptimal(picture) => {
                self.failures = 0;
                Ok(Some(picture))
            }
            Acquired::Lost | Acquired::Validation => {
                self.failures += 1;
                if self.failures < MAX_FAILURES {
                    return Ok(None);
                }
                let error_message = error_message.or(self.error_message.take());
                Err(WindowError::system(error_message.as_deref().unwrap_or("its surface is gone")))
            }
            Acquired::Timeout | Acquired::Occluded | Acquired::Outdated => Ok(None),
        }
    }

    fn try_to_acquire(&mut self) -> Acquired {
        if self.surface.is_none() {
            self.surface = self.instance.create_surface(Arc::clone(&self.window)).ok();
            self.is_configured = false;
        }
        let Some(surface) = &self.surface else { return Acquired::Lost };
        if !self.is_configured {
            let scope = self.gpu.device().push_error_scope(wgpu::ErrorFilter::Validation);
            surface.configure(self.gpu.device(), &self.configuration);
            self.error_message = pollster::block_on(scope.pop()).map(|error| error.to_string());
            // A destroyed device is reported only once its queue is idle.
            self.gpu.wait();
            // wgpu panics if it is asked for a picture from a surface that it never configured.
            if self.error_message.is_some() || self.gpu.is_lost() {
                self.surface = None;
                return Acquired::Lost;
            }
        }
        let acquired = surface.get_current_texture();
        self.is_configured =
            matches!(acquired, Acquired::Success(_) | Acquired::Timeout | Acquired::Occluded);
        if matches!(acquired, Acquired::Lost | Acquired::Validation) {
            self.surface = None;
        }
        acquired
    }

    /// Draws the host's scene and its overlay, and shows them. On a lost device it does nothing.
    pub fn draw(
        &mut self,
        picture: wgpu::SurfaceTexture,
        host: &mut impl Host,
        settings: &Settings,
    ) -> Result<(), WindowError> {
        let texture = picture.texture.clone();
        let outcome = self.render_and_present(picture, host, settings);
        // A lost device neither presents nor discards its picture, and wgpu panics on dropping a
        // surface that still has one out. After a present this does nothing.
        texture.destroy();
        outcome
    }

    fn render_and_present(
        &mut self,
        picture: wgpu::SurfaceTexture,
        host: &mut impl Host,
        settings: &Settings,
    ) -> Result<(), WindowError> {
        if self.is_lost() {
            return Ok(());
        }
        *self.renderer.settings_mut() = *settings;
        match self.renderer.render(host.scene(), &picture.texture.create_view(&Default::default()))
        {
            Err(RenderError::Lost) => return Ok(()),
            outcome => outcome?,
        }
        self.stats = self.renderer.stats();
        if let Some(overlay) = host.overlay() {
            let format = self.configuration.view_formats.first().copied();
            overlay.draw(&Canvas {
                device: self.gpu.device(),
                queue: self.gpu.queue(),
                view: &picture
                    .texture
                    .create_view(&wgpu::TextureViewDescriptor { format, ..Default::default() }),
                format: format.unwrap_or(self.configuration.format),
                size: self.size(),
                window: &self.window,
            });
        }
        // On Wayland this holds the next redraw back until the display is ready for it.
        if self.configuration.present_mode == wgpu::PresentMode::AutoVsync {
            self.window.pre_present_notify();
        }
        self.gpu.queue().present(picture);
        Ok(())
    }
}

/// The scene is blended in linear light, as it is offscreen. An overlay gets a view that blends
/// in sRGB where there can be one, since interfaces are designed that way.
fn configuration(
    surface: &wgpu::Surface<'_>,
    gpu: &Gpu,
    vsync: bool,
) -> Option<wgpu::SurfaceConfiguration> {
    let adapter = gpu.adapter()?;
    let mut configuration = surface.get_default_config(adapter, 1, 1)?;
    let wgpu::SurfaceCapabilities { formats, present_modes, usages, .. } =
        surface.get_capabilities(adapter);
    if let Some(format) = formats.into_iter().find(wgpu::TextureFormat::is_srgb) {
        configuration.format = format;
        if adapter
            .get_downlevel_capabilities()
            .flags
            .contains(wgpu::DownlevelFlags::SURFACE_VIEW_FORMATS)
        {
            configuration.view_formats = vec![format.remove_srgb_suffix()];
            // With no second usage, wgpu makes Metal's textures framebuffer-only, and Metal allows
            // no view of those in another format.
            if adapter.get_info().backend == wgpu::Backend::Metal {
                configuration.usage |= usages & wgpu::TextureUsages::COPY_SRC;
            }
        }
    }
    let skips_waiting =
        |mode| matches!(mode, wgpu::PresentMode::Immediate | wgpu::PresentMode::Mailbox);
    let waits = vsync || !present_modes.into_iter().any(skips_waiting);
    configuration.present_mode =
        if waits { wgpu::PresentMode::AutoVsync } else { wgpu::PresentMode::AutoNoVsync };
    Some(configuration)
}
