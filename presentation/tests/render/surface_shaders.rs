//! These tests check what the user's own WGSL draws, and the built-in shaders that dissolve and burn.

use throng_presentation::glam::{Quat, Vec3};
use throng_presentation::{
    Alpha, Camera, Color, ColorSlot, Look, Material, Mesh, Model, Placement, Play, Region,
    Settings, SurfaceShader, secs,
};

use crate::harness::{Harness, assert_color, noop_renderer};
use crate::test_models::{BLUE, GREEN, RED, limb, quad, stripes, unlit, walker};

fn shader(body: &str) -> SurfaceShader {
    let text = format!("fn surface(in: Surface) -> Surface {{ var out = in; {body} return out; }}");
    SurfaceShader::new("test", text)
}

#[test]
fn a_shader_reads_each_figures_values_colour_and_place_and_the_time_at_every_lod() {
    let ball =
        Model::shape(Mesh::sphere(0.5), unlit(RED)).with_region(ColorSlot::Team, Region::all());
    let shader = shader(
        "out.color = vec3f(in.values.w * in.color.g, step(0.0, in.position.x), in.time / 10.0);",
    );
    let look = Look::new(ball.unwrap()).color(ColorSlot::Team, GREEN).shader(shader);
    let mut harness = Harness::orthographic(2.0);
    harness.show(look.clone().shader_value(3, 0.25), Vec3::NEG_X);
    let right = harness.show(look, Vec3::X);
    harness.node(right).set_shader_value(3, 0.75).unwrap();
    for (detail, time) in [(0.0, 1.0), (3.0, 2.0), (30.0, 3603.0)] {
        harness.renderer.settings_mut().detail = detail;
        let (screenshot, blue) = (harness.screenshot_at(time), time as f32 % 3600.0 / 10.0);
        assert_color(screenshot.at([-1.0, 0.1, 0.0]), Color::linear(0.25, 0.0, blue));
        assert_color(screenshot.at([1.0, 0.1, 0.0]), Color::linear(0.75, 1.0, blue));
    }
    assert_eq!((harness.renderer.stats().triangles, harness.renderer.stats().outfits), (16, 1));
}

#[test]
fn a_pattern_in_model_space_is_in_metres_and_stays_on_a_limb_that_turns_near_and_far() {
    let shader = shader("if in.model_position.y > 0.5 * in.size || in.size < 1.9 { discard; }");
    let mut harness = Harness::orthographic(2.5);
    let node = harness.show(Look::new(limb()).height(2.0).shader(shader), Vec3::X);
    harness.node(node).play(Play::new("fall").once().fade(secs(0))).unwrap();
    for detail in [0.0, 4.0] {
        harness.renderer.settings_mut().detail = detail;
        let screenshot = harness.screenshot_at(2.0);
        assert!(screenshot.covers(0.1, 0.0) && !screenshot.covers(-0.1, 0.0), "at detail {detail}");
    }
}

#[test]
fn a_shader_that_changes_nothing_leaves_a_lit_figure_as_it_was() {
    for (detail, steps) in [(0.0, 1), (5.0, 24)] {
        let [plain, shaded] =
            [Look::new(walker()), Look::new(walker()).shader(shader(""))].map(|look| {
                let mut harness = Harness::orthographic(1.0);
                harness.renderer.settings_mut().detail = detail;
                harness.show(look, Vec3::NEG_Y * 0.9);
                harness.screenshot()
            });
        assert!(shaded.differences(&plain, steps) <= plain.area() / 100, "at detail {detail}");
    }
}

#[test]
fn a_changed_normal_turns_the_light_and_nan_turns_black() {
    let brightness = |body: &str| {
        let mut harness = Harness::orthographic(1.0);
        harness.scene.environment_mut().sun_direction = Vec3::NEG_Y;
        harness.show(
            Look::new(Model::shape(quad(1.0), Color::WHITE)).shader(shader(body)),
            Vec3::ZERO,
        );
        harness.screenshot().at(Vec3::ZERO)[1]
    };
    assert!(brightness("out.normal = vec3f(0.0, 3.0, 1.0);") > brightness("") + 40);
    assert!(brightness("out.color = vec3f(in.time / in.time); out.emissive = out.color;") < 60);
}

#[test]
fn what_a_shader_discards_casts_no_shadow_near_or_far() {
    for detail in [0.0, 6.0] {
        let mut harness = Harness::orthographic(4.0);
        *harness.scene.camera_mut() = Camera::looking_at(Vec3::new(0.0, 2.0, 6.0), Vec3::ZERO);
        harness.scene.environment_mut().sun_direction = Vec3::NEG_Y;
        *harness.renderer.settings_mut() =
            Settings::default().with_shadows(true).with_detail(detail);
        harness.show(Model::ground(10.0, Color::WHITE), Vec3::ZERO);
        let half = shader("if in.model_position.x > 0.0 { discard; }");
        harness.show(Look::new(Model::shape(Mesh::sphere(1.0), RED)).shader(half), Vec3::Y * 2.0);
        let screenshot = harness.screenshot();
        let [shaded, lit, outside] = [-0.5, 0.5, 2.0].map(|x| screenshot.at([x, 0.0, 0.0])[1]);
        assert!(
            shaded + 40 < lit && lit.abs_diff(outside) <= 2,
            "{shaded} {lit} at detail {detail}"
        );
    }
}

#[test]
fn a_shader_may_use_the_renderers_names_and_those_of_another_shader() {
    let text = |channel: &str| {
        format!(
            "/* #if NEVER /* nested */
#endif */
            struct Vertex {{ color: vec3f, x: f32 }} // fn mix
            alias Fragment = Vertex;
            const color = vec3f({channel});
            var<private> frame: f32 = 1.0;
            fn x() -> f32 {{ let user_0_color = 1.0; let ShaderSurface = 1.0; return color.x * 0.0 + user_0_color; }}
            fn saturate(vertex: Fragment) -> vec3f {{ return vertex.color * vertex.x * frame; }}
            fn run_surface_shaders(in: Surface) -> Surface {{ return in; }}
            fn surface(in: Surface) -> Surface {{
                var out: Surface = run_surface_shaders(in);
                out.color += saturate(Vertex(color, x()));
                return out;
            }}"
        )
    };
    let [red, blue] =
        ["1.0, 0.0, 0.0", "0.0, 0.0, 1.0"].map(|it| SurfaceShader::new("clash", text(it)));
    let look = Look::new(Model::shape(quad(1.0), unlit(Color::BLACK)));
    let mut harness = Harness::orthographic(1.0);
    let node = harness.show(look.shader(red).fade_shader(blue.clone()), Vec3::ZERO);
    harness.node(node).set_fade_shader(Some(&blue)).unwrap();
    assert_color(harness.screenshot().at(Vec3::ZERO), RED);
    harness.node(node).set_opacity(0.5);
    assert_color(harness.screenshot().at(Vec3::ZERO), Color::linear(1.0, 0.0, 1.0));
}

#[test]
fn a_dissolving_or_burning_figure_shrinks_steadily_behind_glowing_edges_near_and_far() {
    let shaders = [SurfaceShader::dissolve(GREEN), SurfaceShader::burn()];
    let look = shaders
        .iter()
        .cloned()
        .fold(Look::new(Model::shape(Mesh::sphere(0.9), unlit(BLUE))), Look::fade_shader);
    let smooth = Settings::default().with_smooth_fades(true);
    for (index, settings) in [(0, Settings::default()), (1, smooth), (0, smooth.with_detail(9.0))] {
        let mut harness = Harness::orthographic(1.0);
        *harness.renderer.settings_mut() = settings;
        let node = harness.show(look.clone(), Vec3::ZERO);
        let whole = harness.screenshot().area() as f32;
        harness.node(node).set_fade_shader(Some(&shaders[index])).unwrap();
        let left = [0.995, 0.6, 0.4, 0.2, 0.005].map(|opacity| {
            harness.node(node).set_opacity(opacity);
            let screenshot = harness.screenshot();
            assert!(screenshot.pixels().iter().all(|pixel| [0, 255].contains(&pixel[3])));
            let glows = screenshot.pixels().iter().any(|pixel| pixel[1 - index] > 240);
            assert!(glows || !(0.1..0.9).contains(&opacity));
            screenshot.area() as f32 / whole
        });
        assert!(left[0] == 1.0 && left[4] < 0.03 && left.is_sorted_by(|a, b| a > b), "{left:?}");
    }
}

#[test]
fn a_fade_shader_costs_solid_figures_no_pipeline_and_leaves_plain_fades_alone() {
    let [plain, burning] =
        [Look::new(walker()), Look::new(walker()).fade_shader(SurfaceShader::burn())].map(|look| {
            let mut harness = Harness::orthographic(1.0);
            harness.renderer.settings_mut().shadows = true;
            // Another batch has compiled the plain pipelines, and only a shader would need more.
            harness.show(walker(), Vec3::X * 5.0);
            let node = harness.show(look, Vec3::NEG_Y * 0.9);
            let (solid, pipelines) = (harness.screenshot(), harness.renderer.stats().pipelines);
            harness.node(node).set_opacity(0.5);
            (solid, pipelines, harness.screenshot())
        });
    assert_eq!((burning.0.differences(&plain.0, 0), burning.1), (0, plain.1));
    assert_eq!(burning.2.area(), plain.2.area());
}

#[test]
fn warming_up_compiles_what_a_burning_figure_needs_and_an_unused_shader_is_freed() {
    let (mut renderer, target) = noop_renderer(Settings::high_quality());
    let mut scene = throng_presentation::Scene::new();
    let model = walker();
    let look = Look::new(model).shader(shader("")).fade_shader(SurfaceShader::burn());
    let node = scene.spawn_look(look, Vec3::ZERO).unwrap();
    renderer.warm_up(&scene, target.view()).unwrap();
    let mut pipelines = |scene: &throng_presentation::Scene| {
        renderer.render(scene, target.view()).unwrap();
        renderer.stats().pipelines
    };
    let warm = pipelines(&scene);
    scene.node_mut(node).unwrap().set_opacity(0.5);
    assert_eq!(pipelines(&scene), warm);
    scene.destroy(node);
    scene.advance_to(1.0);
    assert!(pipelines(&scene) < warm / 4);
}

#[test]
fn shaders_regions_outlines_and_cross_fades_work_together_on_every_kind_of_material() {
    let map = || stripes(&[[255, 0, 0, 255], [255, 0, 0, 128]]);
    let rich = Material::new(Color::WHITE).with_base_color_map(map()).with_normal_map(map(), 1.0);
    let mut harness = Harness::orthographic(2.0);
    *harness.renderer.settings_mut() = Settings::high_quality();
    for (index, alpha) in [Alpha::Opaque, Alpha::Mask(0.7), Alpha::Blend].into_iter().enumerate() {
        let mesh = quad(1.0).with_tangents([[1.0, 0.0, 0.0, 1.0]; 4]);
        let model = Model::shape(mesh, rich.clone().with_alpha(alpha));
        let model = model.with_region(ColorSlot::Team, Region::color(RED)).unwrap();
        let look = Look::new(model.clone()).detail_level(model, 64.0).color(ColorSlot::Team, BLUE);
        let look =
            look.shader(shader("out.emissive = in.color.rbg; if in.position.y > 0.0 { discard; }"));
        let at = Placement::at(1.3 * index as f32 - 1.3, 0.0, 0.0).with_rotation(Quat::IDENTITY);
        let node = harness.show(look, at);
        harness.node(node).set_outline(RED);
    }
    let screenshot = harness.screenshot();
    for x in [-1.55, -0.25, 1.05] {
        let [red, green, ..] = screenshot.at([x, -0.25, 0.0]);
        assert!(green > 200 && red < 150 && !screenshot.covers(x, 0.25), "at {x}");
        assert_color(screenshot.at([x, 0.008, 0.0]), RED);
    }
}
