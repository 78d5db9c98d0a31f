//! Holds an open FBX file: ufbx's scene, and the budget and warnings of the load.

use ufbx::{AllocatorOpts, ErrorType, LoadOpts, SceneRoot, SpaceConversion, WarningType};

use crate::model::error::{Fault, ModelErrorKind, sanitize_name};
use crate::model::import::budget::Budget;
use crate::model::import::file_kind::{self, BINARY_FBX_MAGIC, EXPORT_ADVICE};
use crate::model::import::files::Files;
use crate::model::import::warnings::Warnings;
use crate::model::limits;

/// An exporter names itself within this many bytes of the start.
const HEADER_BYTES: usize = 4_096;
const BLENDER: &[u8] = b"Blender (stable FBX IO)";

pub(super) struct Document {
    pub name: String,
    pub scene: SceneRoot,
    pub budget: Budget,
    pub files: Files,
    pub warnings: Warnings,
}

impl Document {
    pub fn open(name: &str, bytes: &[u8], files: Files) -> Result<Self, Fault> {
        let budget = Budget::default();
        budget.count_input(bytes.len());
        let mut text = (!bytes.starts_with(BINARY_FBX_MAGIC)).then(|| file_kind::text(bytes));
        // To ufbx only a line feed ends a comment, so such a file would be one long comment.
        if let Some(text) = text.as_mut().filter(|text| !text.contains('\n')) {
            *text = text.replace('\r', "\n").into();
        }
        if text.as_deref().is_some_and(|text| !is_whole(text)) {
            return Err(cut_short());
        }
        let bytes = text.as_ref().map_or(bytes, |text| text.as_bytes());
        let scene = ufbx::load_memory(bytes, options(bytes, &budget))
            .map_err(|error| fault_of(&error, &budget))?;
        budget.data(scene.metadata.result_memory_used, 1)?;
        limits::LIST_LENGTH.check(scene.nodes.len()).map_err(|fault| fault.at("nodes"))?;
        let warnings = Warnings::default();
        for warning in &scene.metadata.warnings {
            use WarningType::{
                BadBase64Content, IndexClamped, MissingGeometryData, TruncatedArray,
            };
            if let BadBase64Content | IndexClamped | MissingGeometryData | TruncatedArray =
                warning.type_
            {
                warnings.add(format_args!("a flaw was worked around: {}", warning.description));
            }
        }
        Ok(Self { name: sanitize_name(name), scene, budget, files, warnings })
    }
}

/// Returns whether a text file reaches its connections and closes every brace. ufbx takes an early
/// end for the end of the file, and gives loose objects.
fn is_whole(text: &str) -> bool {
    let (mut depth, mut bytes) = (0_isize, text.bytes());
    while let Some(byte) = bytes.next() {
        match byte {
            b'{' => depth += 1,
            b'}' => depth -= 1,
            b'"' => _ = bytes.find(|&it| it == b'"'),
            b';' => _ = bytes.find(|&it| it == b'\n'),
            _ => {}
        }
    }
    depth <= 0 && text.rsplit_once("Connections:").is_some_and(|(_, rest)| rest.contains('}'))
}

fn options(bytes: &[u8], budget: &Budget) -> LoadOpts<'static> {
    // Blender reaches centimetres by scaling its top nodes by 100, which is undone there. Other
    // programs write centimetres throughout. Either way, bones end up with a scale of 1.
    let is_blender =
        bytes[..bytes.len().min(HEADER_BYTES)].windows(BLENDER.len()).any(|word| word == BLENDER);
    LoadOpts {
        temp_allocator: allocator(budget),
        result_allocator: allocator(budget),
        node_depth_limit: limits::NODE_DEPTH.max as u32,
        file_format: ufbx::FileFormat::Fbx,
        load_external_files: false,
        target_axes: ufbx::CoordinateAxes::right_handed_y_up(),
        target_unit_meters: 1.0,
        handedness_conversion_axis: ufbx::MirrorAxis::X,
        space_conversion: if is_blender {
            SpaceConversion::AdjustTransforms
        } else {
            SpaceConversion::ModifyGeometry
        },
        // These two leave a plain hierarchy, in which each node inherits all of its parent's
        // transform. Where that takes an extra node, it has no name.
        geometry_transform_handling: ufbx::GeometryTransformHandling::HelperNodes,
        inherit_mode_handling: ufbx::InheritModeHandling::HelperNodes,
        use_blender_pbr_material: true,
        clean_skin_weights: true,
        skip_mesh_parts: true,
        allow_missing_vertex_position: true,
        ..LoadOpts::default()
    }
}

/// Returns the settings that keep one of ufbx's allocators within what is left of the budget.
pub(super) fn allocator(budget: &Budget) -> AllocatorOpts {
    // To ufbx, 0 means no limit.
    AllocatorOpts { memory_limit: budget.data_left().max(1), ..AllocatorOpts::default() }
}

pub(super) fn fault_of(error: &ufbx::Error, budget: &Budget) -> Fault {
    match error.type_ {
        ErrorType::MemoryLimit | ErrorType::AllocationLimit | ErrorType::OutOfMemory => {
            budget.data_limit().exceeded()
        }
        ErrorType::NodeDepthLimit => limits::NODE_DEPTH.exceeded(),
        ErrorType::TruncatedFile => cut_short(),
        ErrorType::UnsupportedVersion => Fault::new(
            ModelErrorKind::Unsupported,
            "this version of FBX is not read; export it as FBX 2020 or earlier",
        ),
        _ => Fault::invalid(format_args!(
            "the FBX data is damaged or cut short ({}); copy it again, or {EXPORT_ADVICE}",
            error.description.to_lowercase()
        )),
    }
}

fn cut_short() -> Fault {
    Fault::invalid("the FBX file is cut short; copy or download it again")
}

/// Returns the words by which an error refers to a node, a material or the like.
pub(super) fn place(kind: &str, element: &ufbx::Element) -> String {
    format!("{kind} \"{}\"", sanitize_name(&element.name))
}
