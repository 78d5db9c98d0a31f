//! Opens a wgpu device, and turns its errors and its loss into [`RenderError`]s.

use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use pollster::block_on;

use crate::render::error::RenderError;

/// An open wgpu device and its queue. Clones share them.
#[derive(Clone, Debug)]
#[doc(alias("device", "graphics context"))]
pub struct Gpu {
    device: wgpu::Device,
    queue: wgpu::Queue,
    adapter: Option<wgpu::Adapter>,
    info: Arc<wgpu::AdapterInfo>,
    lost: Arc<AtomicBool>,
}

impl Gpu {
    /// Opens the fastest GPU, or a software one if there is no other.
    pub fn new() -> Result<Self, RenderError> {
        Self::open(&Self::instance(), None, None)
    }

    /// Opens a GPU by its index in [`adapters`](Self::adapters), or by part of its name in any case.
    pub fn with_adapter(name_or_index: &str) -> Result<Self, RenderError> {
        Self::open(&Self::instance(), None, Some(name_or_index))
    }

    /// Opens a GPU that can present to a surface made from `instance`. `adapter` chooses one as in
    /// [`with_adapter`](Self::with_adapter).
    pub fn for_surface(
        instance: &wgpu::Instance,
        surface: &wgpu::Surface<'_>,
        adapter: Option<&str>,
    ) -> Result<Self, RenderError> {
        Self::open(instance, Some(surface), adapter)
    }

    /// Opens wgpu's noop backend, on which all the CPU's work is done and nothing is drawn.
    pub fn noop() -> Result<Self, RenderError> {
        let mut descriptor = descriptor(wgpu::Backends::NOOP);
        descriptor.backend_options.noop.enable = true;
        descriptor.backend_options.noop.limits = Some(wgpu::Limits::default());
        Self::open(&wgpu::Instance::new(descriptor), None, None)
    }

    /// Draws on your own device, which needs WebGPU's default limits and no optional feature. With
    /// `TIMESTAMP_QUERY`, [`Stats`](crate::Stats) has GPU times. Your device-lost callback is kept.
    pub fn from_device(device: wgpu::Device, queue: wgpu::Queue) -> Self {
        let info = Arc::new(device.adapter_info());
        Self { device, queue, adapter: None, info, lost: Arc::default() }
    }

    /// Makes a wgpu instance like the one that [`new`](Self::new) uses, to make a surface from. It
    /// validates only in debug builds, and heeds wgpu's environment variables.
    pub fn instance() -> wgpu::Instance {
        wgpu::Instance::new(descriptor(wgpu::Backends::PRIMARY).with_env())
    }

    /// Describes each GPU in a line that gives its name, kind and API.
    pub fn adapters() -> Vec<String> {
        all_adapters(&Self::instance()).iter().map(describe).collect()
    }

    /// Returns the wgpu device.
    pub fn device(&self) -> &wgpu::Device {
        &self.device
    }

    /// Returns the device's queue.
    pub fn queue(&self) -> &wgpu::Queue {
        &self.queue
    }

    /// Returns the adapter that it was opened on, unless it came from
    /// [`from_device`](Self::from_device).
    pub fn adapter(&self) -> Option<&wgpu::Adapter> {
        self.adapter.as_ref()
    }

    /// Returns the adapter's name.
    pub fn name(&self) -> &str {
        &self.info.name
    }

    /// Returns whether it draws on the CPU, hundreds of times slower than a graphics card.
    pub fn is_software(&self) -> bool {
        self.info.device_type == wgpu::DeviceType::Cpu && self.info.backend != wgpu::Backend::Noop
    }

    /// Returns whether the device is gone. If so, open another, and make a new renderer on it.
    pub fn is_lost(&self) -> bool {
        self.lost.load(Ordering::Relaxed)
    }

    /// Blocks until everything submitted is done.
    pub fn wait(&self) {
        self.wait_for(None);
    }

    pub(crate) fn wait_for(&self, submission_index: Option<wgpu::SubmissionIndex>) {
        let wait = || self.device.poll(wgpu::PollType::Wait { submission_index, timeout: None });
        // wgpu panics if the driver is reset during a wait, and no error scope can prevent that.
        match catch_unwind(AssertUnwindSafe(wait)) {
            Ok(Ok(_)) => {}
            Err(panic) if self.is_responsive() => resume_unwind(panic),
            _ => _ = self.mark_lost(),
        }
    }

    /// Checks the device's limits. The renderer needs less than WebGPU's defaults offer.
    pub(crate) fn check_limits(&self) -> Result<(), RenderError> {
        let limits = self.device.limits();
        let needs = [
            ("max_texture_dimension_2d", limits.max_texture_dimension_2d.into(), 4096),
            (
                "max_storage_buffers_per_shader_stage",
                limits.max_storage_buffers_per_shader_stage.into(),
                8,
            ),
            (
                "max_storage_textures_per_shader_stage",
                limits.max_storage_textures_per_shader_stage.into(),
                2,
            ),
            ("max_storage_buffer_binding_size", limits.max_storage_buffer_binding_size, 128 << 20),
        ];
        match needs.iter().find(|(_, has, needs)| has < needs) {
            Some((limit, has, needs)) => Err(RenderError::Unsuitable {
                name: self.name().to_owned(),
                cause: format!("its device was opened with a {limit} of {has}, not {needs}"),
            }),
            None => Ok(()),
        }
    }

    /// Turns what wgpu would panic over into an error. A device that is lost in the middle of
    /// `work` makes its later calls invalid.
    pub(crate) fn catch_errors<T>(
        &self,
        work: impl FnOnce() -> Result<T, RenderError>,
    ) -> Result<T, RenderError> {
        if self.is_lost() {
            return Err(RenderError::Lost);
        }
        let (outcome, error) = self.in_error_scopes(work);
        match error {
            _ if self.is_lost() => Err(RenderError::Lost),
            Some(_) if !self.is_responsive() => Err(self.mark_lost()),
            Some(wgpu::Error::Internal { description, .. }) => Err(RenderError::Unsuitable {
                name: self.name().to_owned(),
                cause: format!("its shader compiler failed ({})", description.trim()),
            }),
            Some(error) => Err(RenderError::Refused(error.to_string())),
            None => outcome,
        }
    }

    /// Runs `work` with a scope for every kind of error. A failed allocation or shader makes later
    /// calls invalid, so it is returned in preference to a validation error.
    fn in_error_scopes<T>(&self, work: impl FnOnce() -> T) -> (T, Option<wgpu::Error>) {
        let memory = self.device.push_error_scope(wgpu::ErrorFilter::OutOfMemory);
        let internal = self.device.push_error_scope(wgpu::ErrorFilter::Internal);
        let validity = self.device.push_error_scope(wgpu::ErrorFilter::Validation);
        let outcome = work();
        let [invalid, internal, memory] =
            [validity, internal, memory].map(|scope| block_on(scope.pop()));
        (outcome, memory.or(internal).or(invalid))
    }

    /// Detects a lost device by using it, since the device-lost callback of a user's device is
    /// theirs. A device that reports a full memory is still there.
    fn is_responsive(&self) -> bool {
        let (is_mapped, error) = self.in_error_scopes(|| {
            let probe = self.device.create_buffer(&wgpu::BufferDescriptor {
                label: None,
                size: 8,
                usage: wgpu::BufferUsages::MAP_WRITE | wgpu::BufferUsages::COPY_SRC,
                mapped_at_creation: true,
            });
            probe.get_mapped_range_mut(..).is_ok()
        });
        is_mapped || matches!(error, Some(wgpu::Error::OutOfMemory { .. }))
    }

    pub(crate) fn mark_lost(&self) -> RenderError {
        self.lost.store(true, Ordering::Relaxed);
        RenderError::Lost
    }

    fn open(
        instance: &wgpu::Instance,
        surface: Option<&wgpu::Surface<'_>>,
        wanted: Option<&str>,
    ) -> Result<Self, RenderError> {
        let options = wgpu::RequestAdapterOptions {
            power_preference: wgpu::PowerPreference::HighPerformance,
            compatible_surface: surface,
            ..Default::default()
        };
        let adapter = match wanted {
            Some(wanted) => choose(all_adapters(instance), wanted)?,
            None => block_on(instance.request_adapter(&options))
                .map_err(|error| RenderError::NoGpu(error.to_string()))?,
        };
        let unsuitable =
            |cause: String| RenderError::Unsuitable { name: describe(&adapter), cause };
        if surface.is_some_and(|surface| !adapter.is_surface_supported(surface)) {
            return Err(unsuitable("it cannot present to this window".to_owned()));
        }
        let (device, queue) = block_on(adapter.request_device(&wgpu::DeviceDescriptor {
            label: Some("throng"),
            required_features: adapter.features() & wgpu::Features::TIMESTAMP_QUERY,
            required_limits: wgpu::Limits::default().using_resolution(adapter.limits()),
            ..Default::default()
        }))
        .map_err(|error| unsuitable(error.to_string()))?;

        let gpu = Self { adapter: Some(adapter), ..Self::from_device(device, queue) };
        let lost = Arc::clone(&gpu.lost);
        gpu.device.set_device_lost_callback(move |_, _| lost.store(true, Ordering::Relaxed));
        Ok(gpu)
    }
}

fn descriptor(backends: wgpu::Backends) -> wgpu::InstanceDescriptor {
    let flags = if cfg!(debug_assertions) {
        wgpu::InstanceFlags::debugging()
    } else {
        wgpu::InstanceFlags::DISCARD_HAL_LABELS
    };
    let plain = wgpu::InstanceDescriptor::new_without_display_handle();
    wgpu::InstanceDescriptor { backends, flags, ..plain }
}

fn all_adapters(instance: &wgpu::Instance) -> Vec<wgpu::Adapter> {
    block_on(instance.enumerate_adapters(wgpu::Backends::all()))
}

fn describe(adapter: &wgpu::Adapter) -> String {
    let info = adapter.get_info();
    format!("{} ({:?}, {:?})", info.name, info.device_type, info.backend)
}

fn choose(mut adapters: Vec<wgpu::Adapter>, wanted: &str) -> Result<wgpu::Adapter, RenderError> {
    let known: Vec<String> = adapters.iter().map(describe).collect();
    let lower = wanted.to_lowercase();
    let by_index = wanted.parse().ok().filter(|&index: &usize| index < known.len());
    // One digit is an index, but a longer number may be part of a name, as in "4090".
    let by_name =
        || known.iter().position(|name| wanted.len() > 1 && name.to_lowercase().contains(&lower));
    match by_index.or_else(by_name) {
        Some(index) => Ok(adapters.swap_remove(index)),
        None if known.is_empty() => Err(RenderError::NoGpu("no driver lists one".to_owned())),
        None => Err(RenderError::UnknownAdapter { wanted: wanted.to_owned(), known }),
    }
}
