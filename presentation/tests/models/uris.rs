//! These tests check which other files a model's URIs may reach.

use std::fs;
use std::path::PathBuf;

use image::ImageFormat;
use serde_json::json;
use tempfile::TempDir;
use throng_presentation::ModelErrorKind::{NotGltf, Refused, Unreadable};
use throng_presentation::{Model, ModelError, ModelLoader};

use crate::fixture::{GltfFile, assert_fails, encoded_image};

/// This is an asset pack in a temporary folder, whose model is `pack/models/a.gltf`.
struct Pack(TempDir);

impl Pack {
    /// Makes a pack in which each of these files holds the triangle's buffer.
    fn with(files: &[&str]) -> Self {
        let pack = Self(tempfile::tempdir().unwrap());
        for file in files {
            pack.write(file, &GltfFile::triangle().binary);
        }
        pack
    }

    fn path(&self, path: &str) -> PathBuf {
        self.0.path().join(path)
    }

    fn write(&self, path: &str, bytes: &[u8]) -> PathBuf {
        let path = self.path(path);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(&path, bytes).unwrap();
        path
    }

    fn load(&self, uri: &str) -> Result<Model, ModelError> {
        Model::load(
            self.write("pack/models/a.gltf", GltfFile::triangle().text_with(uri).as_bytes()),
        )
    }

    fn load_confined(&self, uri: &str) -> Result<Model, ModelError> {
        let model =
            self.write("pack/models/a.gltf", GltfFile::triangle().text_with(uri).as_bytes());
        ModelLoader::new().confined_to(self.path("pack")).load(model)
    }
}

#[test]
fn relative_paths_load_however_they_are_spelled() {
    let pack =
        Pack::with(&["pack/models/sub/é ♥.dat", "pack/models/50%25.bin", "pack/shared/A.BIN"]);
    let uris = [
        "sub/é ♥.dat",
        "sub/%C3%A9%20%E2%99%A5.dat",
        r".\sub\é ♥.dat",
        "../models/sub/../sub//é ♥.dat",
        "50%2525.bin",
        "50%25.bin",
        r"..\shared\A.BIN",
    ];
    for uri in uris {
        assert_eq!(pack.load(uri).map(|model| model.triangle_count()), Ok(1), "{uri}");
        assert_eq!(pack.load_confined(uri).map(|model| model.triangle_count()), Ok(1), "{uri}");
    }
}

#[test]
fn an_image_may_lie_beside_the_folder() {
    let pack = Pack::with(&[]);
    pack.write("pack/textures/skin.png", &encoded_image(ImageFormat::Png, [9; 3]));
    let mut file = GltfFile::triangle();
    file.texture_from(json!({"uri": "../textures/skin.png"}));
    let model = Model::load(pack.write("pack/models/a.glb", &file.glb())).unwrap();
    assert!(model.materials().next().unwrap().base_color_map().is_some());
}

#[test]
fn other_files_outside_are_refused_whether_or_not_they_exist() {
    let pack = Pack::with(&["pack/notes.txt"]);
    for uri in ["../notes.txt", "%2e%2e%2fnotes.txt", r"sub\..\..\notes.txt", "../absent.txt"] {
        assert_fails(pack.load(uri), Refused, &["buffers[0]", "outside the model's folder"]);
    }
}

#[test]
fn addresses_are_refused_by_their_text_alone() {
    let pack = Pack::with(&["pack/models/a.bin"]);
    let real = pack.path("pack/models/a.bin").display().to_string();
    assert_fails(pack.load(&real), Refused, &["absolute path"]);
    assert_fails(pack.load(&format!("FILE://{real}")), Refused, &["file: address"]);
    let cases = [
        (r"C:\art\a.bin", "absolute path"),
        ("%2Fart/a.bin", "absolute path"),
        ("https://host.invalid/a.bin", "network address"),
        (r"\\host.invalid\share\a.bin", "network address"),
        ("sub/Nul.bin", "device"),
        ("a%00.bin", "control character"),
    ];
    for (uri, reason) in cases {
        let mut file = GltfFile::triangle();
        let text = file.text_with(uri);
        assert_fails(Model::from_bytes("a.gltf", text.as_bytes()), Refused, &[reason]);
        file.texture_from(json!({"uri": uri}));
        let model = file.model();
        assert!(
            model
                .warnings()
                .any(|it| it.contains("images[0] is left plain") && it.contains(reason))
        );
    }
}

#[test]
fn a_confined_loader_stays_in_its_folder() {
    let pack = Pack::with(&["other/a.bin"]);
    assert!(pack.load("../../other/a.bin").is_ok());
    for uri in ["../../other/a.bin", "../../other/absent.bin"] {
        assert_fails(pack.load_confined(uri), Refused, &["confined"]);
    }
    let outsider = pack.write("other/a.glb", &GltfFile::triangle().glb());
    let loader = ModelLoader::new().confined_to(pack.path("pack"));
    assert_fails(loader.load(outsider), Refused, &["confined"]);
}

#[cfg(unix)]
#[test]
fn links_are_judged_by_where_they_lead() {
    let pack = Pack::with(&["other/a.bin", "other/notes.txt", "pack/models/real.bin"]);
    let link = |to, from| std::os::unix::fs::symlink(pack.path(to), pack.path(from)).unwrap();
    link("other/a.bin", "pack/models/file.bin");
    link("other/notes.txt", "pack/models/notes.bin");
    link("other", "pack/models/folder");
    link("pack/models/real.bin", "pack/models/near.bin");
    assert!(pack.load("file.bin").is_ok() && pack.load_confined("near.bin").is_ok());
    assert_fails(pack.load("notes.bin"), Refused, &["outside the model's folder"]);
    for uri in ["file.bin", "folder/a.bin", "folder/absent.bin"] {
        assert_fails(pack.load_confined(uri), Refused, &["confined"]);
    }
}

#[cfg(unix)]
#[test]
fn a_pipe_is_refused_and_not_waited_for() {
    let pack = Pack::with(&["pack/models/a.bin"]);
    let made = std::process::Command::new("mkfifo").arg(pack.path("pack/models/pipe.bin")).status();
    assert!(made.unwrap().success());
    assert_fails(pack.load("pipe.bin"), Refused, &["a device or a pipe"]);
}

#[test]
fn a_missing_or_stand_in_buffer_is_named() {
    let pack = Pack::with(&[]);
    assert_fails(pack.load("a.bin"), Unreadable, &["buffers[0]", "\"a.bin\" is missing"]);
    pack.write("pack/models/a.bin", b"version https://git-lfs.github.com/spec/v1\n");
    assert_fails(pack.load("a.bin"), NotGltf, &["\"a.bin\"", "git lfs pull"]);
}

#[test]
fn bytes_reach_files_only_when_given_a_folder() {
    let (pack, text) = (Pack::with(&["a.bin"]), GltfFile::triangle().text_with("a.bin"));
    assert_fails(Model::from_bytes("a", text.as_bytes()), Unreadable, &["by its path"]);
    assert!(ModelLoader::new().with_folder(pack.0.path()).load_bytes("a", text.as_bytes()).is_ok());
}
