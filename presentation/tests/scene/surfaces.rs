//! These tests check regions, a figure's colours, and how faults in them and in WGSL are reported.

use throng_presentation::glam::Vec3;
use throng_presentation::{
    Color, ColorSlot, Look, Material, Mesh, Model, ModelBuilder, Placement, Region, Scene,
    SurfaceShader, Texture,
};

const RED: Color = Color::linear(1.0, 0.0, 0.0);
const BLUE: Color = Color::linear(0.0, 0.0, 1.0);

/// Returns a red floor of 6 m², a darker red one of 3 m², and a blue one of 1 m² with no UVs.
fn floors() -> Model {
    let mut model = ModelBuilder::new("floors");
    let bone = model.bone("root", None, Placement::IDENTITY);
    model.part("hall", bone, Mesh::plane(3.0, 2.0), Material::new(RED).with_name("tiles"));
    model.part("porch", bone, Mesh::plane(3.0, 1.0), Color::linear(0.6, 0.0, 0.0));
    let corners = [[0.0, 2.0, 0.0], [0.0, 2.0, 2.0], [1.0, 2.0, 0.0]];
    model.part("loft", bone, Mesh::new(corners, [0, 1, 2]), BLUE);
    model.build().unwrap()
}

#[test]
fn main_colours_join_the_shades_of_one_colour_and_go_by_area() {
    let colors = floors().main_colors();
    let [red, blue] = &colors[..] else { panic!("{colors:?}") };
    assert!((red.share() - 0.9).abs() < 1e-3 && (blue.share() - 0.1).abs() < 1e-3);
    assert_eq!(red.parts().map(|(name, _)| name).collect::<Vec<_>>(), ["hall", "porch"]);
    assert_eq!(blue.hex(), "#0000ff");
    assert!(blue.centre().abs_diff_eq(Vec3::new(0.33, 2.0, 0.67), 0.02));
    assert!(ModelBuilder::new("empty").build().unwrap().main_colors().is_empty());
}

#[test]
fn a_wrong_region_material_or_texture_is_refused_with_its_cause() {
    let model = floors();
    let region = |region| model.with_region(ColorSlot::Team, region);
    let white = Texture::from_rgba(1, 1, vec![255; 4]).unwrap();
    for (outcome, cause) in [
        (region(Region::part("hal")), "no part named \"hal\"; the nearest are \"hall\""),
        (region(Region::all().except(Region::material("tile"))), "no material named \"tile\""),
        (region(Region::part("hal").and(Region::all().except(Region::all()))), "covers nothing"),
        (region(Region::color(Color::hex(0x00ff00))), "#0000ff"),
        (region(Region::color(BLUE).and(Region::part("hall"))), "covers nothing of floors"),
        (region(Region::color_within(RED, 0.0)), "tolerance above 0"),
        (region(Region::color(Color::linear(f32::NAN, 0.0, 0.0))), "finite colour"),
        (model.with_material("tile", RED), "no material named"),
        (model.with_material("tiles", Material::new(RED).with_metallic(f32::NAN)), "NaN"),
        (model.with_texture("", &white), "\"loft\" of floors has no UVs"),
        (model.with_part_material("cellar", RED), "no part named"),
    ] {
        let message = outcome.unwrap_err().to_string();
        assert!(message.contains(cause), "{message}");
    }
    assert!(
        Texture::from_bytes("mask.png", b"no image")
            .unwrap_err()
            .to_string()
            .starts_with("mask.png: ")
    );
    assert!(Texture::load("missing.png").unwrap_err().to_string().contains("no such file"));
}

#[test]
fn a_texture_is_read_from_an_image_file() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("mask.png");
    image::RgbaImage::from_pixel(2, 1, image::Rgba([1, 2, 3, 4])).save(&path).unwrap();
    let texture = Texture::load(path).unwrap();
    assert_eq!((texture.size(), texture.rgba()), ([2, 1], &[1, 2, 3, 4, 1, 2, 3, 4][..]));
}

#[test]
fn another_look_replaces_only_the_colours_that_it_sets() {
    let model = floors().with_region(ColorSlot::Team, Region::part("hall")).unwrap();
    let mut scene = Scene::new();
    let [red, blue] = [RED, BLUE]
        .map(|it| scene.register(Look::new(model.clone()).color(ColorSlot::Team, it)).unwrap());
    let node = scene.spawn_figure(red, Vec3::ZERO);
    let mut node = scene.node_mut(node).unwrap();
    node.set_color(ColorSlot::Hair, RED);
    node.set_outline(BLUE);
    node.set_look(blue).unwrap();
    let colors =
        [ColorSlot::Team, ColorSlot::Hair, ColorSlot::Skin].map(|slot| node.read().color(slot));
    assert_eq!((colors, node.read().outline()), ([Some(BLUE), Some(RED), None], Some(BLUE)));
}

#[test]
fn a_look_or_a_figure_is_refused_what_it_has_no_place_for() {
    let mut scene = Scene::new();
    let look = || Look::new(floors());
    let edges = (0..9).map(|index| SurfaceShader::dissolve(Color::hex(index)));
    for (look, cause) in [
        (look().color(ColorSlot::Skin, RED), "floors has no Skin region"),
        (look().shader_value(4, 1.0), "no shader value 4"),
        (look().shader_value(0, f32::NAN), "must be finite"),
        (edges.fold(look(), Look::fade_shader), "9 fade shaders"),
    ] {
        let message = scene.register(look).unwrap_err().to_string();
        assert!(message.contains(cause), "{message}");
    }
    let node = scene.spawn_look(look().shader_value(0, 2.0), Vec3::ZERO).unwrap();
    let mut node = scene.node_mut(node).unwrap();
    assert!(
        node.set_fade_shader(Some(&SurfaceShader::burn()))
            .unwrap_err()
            .to_string()
            .contains("burn")
    );
    assert!(node.set_shader_value(4, 1.0).is_err());
    node.set_shader_value(0, f32::INFINITY).unwrap();
    assert_eq!(node.read().shader_values(), [2.0, 0.0, 0.0, 0.0]);
}

#[cfg(feature = "render")]
fn fault_of(wgsl: &str) -> String {
    let look = Look::new(floors()).shader(SurfaceShader::new("mine", wgsl));
    Scene::new().register(look).unwrap_err().to_string()
}

#[cfg(feature = "render")]
#[test]
fn faulty_wgsl_is_refused_at_registration_with_its_line_in_the_users_text() {
    const SMALL_ARRAYS: &str = "var<private> a: array<f32, 4>; const C = array(1.0, 2.0);";
    let in_body =
        |line: &str| format!("// é\nfn surface(in: Surface) -> Surface {{\n{line}\nreturn in;\n}}");
    let beside =
        |line: &str| format!("fn surface(in: Surface) -> Surface {{ return in; }}\n\n{line}");
    for (wgsl, cause) in [
        (in_body("let a = 1.0 +;"), "column 14"),
        (in_body("let a = in.colour;"), "colour"),
        (in_body("let a = frame.eye;"), "frame"),
        (in_body("let a = in.color + in.values;"), "vec4"),
        (in_body("var a = 1.0; a = in.color;"), "assigned to"),
        (beside("fn other() -> f32 { }"), "must return"),
        (
            beside("fn one(a: f32) { } fn two(a: vec3f) { one(a); }"),
            "argument 1 of this call must be a `f32`",
        ),
        (in_body("let a = in.color[4];"), "out of bounds"),
        (in_body("if in.time { }"), "condition is not"),
        (in_body("let a = !in.time;"), "a value of this type"),
        (in_body("let a = in.color[in.time];"), "must be an integer"),
        (in_body("let a = select(1.0, 0.0, in.time);"), "a `bool`, not a `f32`"),
        (format!("{SMALL_ARRAYS}{}", beside("var<private> b: array<vec4f, 999>;")), "bytes"),
        (beside("fn big() { var a: array<vec4f, 500>; var b = a; }"), "variables take more"),
        (format!("\n\ndiagnostic(off, derivative_uniformity);{}", beside("")), "no directives"),
        (in_body("if in.time { discard; }"), "if in.time"),
        (in_body("#if SHADOWS"), "#"),
        (in_body(&format!("let a = 1.0{};", " + in.time".repeat(5000))), "too long"),
        (beside("@group(0) @binding(0) var<uniform> mine: vec4f;"), "no bindings"),
        (beside("var<workgroup> mine: f32;"), "no bindings"),
        (beside("override mine = 1.0;"), "const"),
        (beside("@compute @workgroup_size(1) fn main() {}"), "entry point"),
        (beside("struct Surface { a: f32 }"), "redefinition"),
        (beside("struct Big { a: array<vec4f, 1000> }"), "bytes"),
        (beside("fn again() { again(); }"), "recursive"),
        (beside("enable f16;"), "enable f16"),
        ("\n\nfn surface(color: vec3f) -> vec3f { return color; }".to_owned(), "must define"),
    ] {
        let message = fault_of(&wgsl);
        assert!(message.starts_with("the shader \"mine\", line 3, "), "{message}");
        assert!(message.contains(cause), "{message}");
    }
    assert_eq!(SurfaceShader::new("marked", format!("\u{feff}{}", beside(""))).check(), Ok(()));
    assert!(fault_of("").contains("must define `fn surface(in: Surface) -> Surface`"));
    assert!(fault_of(&" ".repeat(1 << 17)).contains("longer than"));
    assert!(fault_of(&in_body("workgroupBarrier();")).contains("line"));
    assert!(fault_of(&in_body(&"{".repeat(20_000))).contains("line 3"));
    assert!(
        fault_of(&in_body(&format!("let a = {}1.0;", "f(1.0,".repeat(9000)))).contains("line 3")
    );
}

#[cfg(feature = "render")]
#[test]
fn every_truncation_of_a_shader_is_an_error_and_never_a_panic() {
    let wgsl = "/* é /* b */ */ const A = 1.0; var<private> b: f32;\nfn surface(in: Surface) -> Surface { return in; }";
    assert_eq!(SurfaceShader::new("whole", wgsl).check(), Ok(()));
    for (end, _) in wgsl.char_indices() {
        let message = fault_of(&wgsl[..end]);
        assert!(!message.contains("compiler failed"), "{message}");
    }
}

#[test]
fn a_gradient_of_an_atlas_is_one_colour_even_if_its_hue_changes_but_a_ramp_of_greys_is_not() {
    let main_colors = |top: u32, bottom: u32| {
        let [top, bottom] = [top, bottom].map(|rgb| Color::hex(rgb).to_bytes().map(f32::from));
        let texel =
            |share: f32| [0, 1, 2, 3].map(|at| (top[at] + (bottom[at] - top[at]) * share) as u8);
        let texels = (0..16 * 128).flat_map(|index| texel((index / 16) as f32 / 127.0));
        let atlas = Texture::from_rgba(16, 128, texels.collect()).unwrap();
        let material = Material::new(Color::WHITE).with_base_color_map(atlas);
        Model::shape(Mesh::plane(1.0, 1.0), material).main_colors()
    };
    let flame = main_colors(0xffb040, 0xc83048);
    assert!(flame.len() == 1 && flame[0].share() > 0.999, "{flame:?}");
    assert!(main_colors(0xffffff, 0x000000).len() > 2);
}
