//! What a child needs to start on an Xvfb of its own: a cookie, pinned fonts, and options.

use crate::child::folder::Folder;
use crate::child::program::Program;
use crate::step::Stop;
use quick_xml::escape::escape;
use screen::Size;
use std::fs::{self, File};
use std::io::{self, Read};
use std::os::unix::fs::symlink;
use std::path::{Path, PathBuf};

/// The file in the child's folder that ends with the cookie for its display.
pub(super) const COOKIE_FILE: &str = "Xauthority";
pub(super) const COOKIE_SCHEME: &[u8] = b"MIT-MAGIC-COOKIE-1";
pub(super) const COOKIE_LENGTH: usize = 16;

/// A character of the frame's font takes 8 by 17 pixels.
const FONT: &str = "DejaVu Sans Mono:pixelsize=14";
const CHARACTER: (u16, u16) = (8, 17);
/// The screen leaves room for a frame to grow, and for tooltips beside it.
const SMALLEST_SCREEN: Size = Size {
    width: 160,
    height: 60,
};

/// The only fonts that a child has, so that text takes the same room on every machine.
const FAMILIES: [(&str, &str); 3] = [
    ("DejaVuSansMono", "Oblique"),
    ("DejaVuSans", "Oblique"),
    ("DejaVuSerif", "Italic"),
];
const FONT_FOLDERS: [&str; 2] = ["/usr/share/fonts", "/usr/local/share/fonts"];

/// Has the warden of `program` start the server, and its Emacs open a frame of `size` there. A
/// daemon only gets ready for frames.
pub fn prepare(
    program: &mut Program,
    folder: &Folder,
    size: Size,
    is_daemon: bool,
) -> Result<(), Stop> {
    let mut candidates = program
        .path()
        .split(':')
        .map(|folder| Path::new(folder).join("Xvfb"));
    let Some(xvfb) = candidates.find(|file| file.is_absolute() && file.is_file()) else {
        let advice = "A graphical test needs Xvfb on the PATH. Install the package xvfb.";
        return Err(Stop::SetUp(advice.to_owned()));
    };
    let fonts = find_fonts()?;
    let (cookie, font_settings) = (folder.join(COOKIE_FILE), folder.join("fonts.conf"));
    write_cookie(&cookie)
        .and_then(|()| write_font_settings(&font_settings, &folder.join("fonts"), &fonts))
        .map_err(|error| Stop::SetUp(format!("Cannot prepare the display: {error}.")))?;
    let width = (size.width + 10).max(SMALLEST_SCREEN.width) * CHARACTER.0;
    let height = (size.height + 10).max(SMALLEST_SCREEN.height) * CHARACTER.1;
    program.xvfb = Some((xvfb, format!("{width}x{height}x24")));
    let variables = [
        format!("XAUTHORITY={}", cookie.display()),
        format!("FONTCONFIG_FILE={}", font_settings.display()),
        // GTK would otherwise wait for a desktop's services.
        "NO_AT_BRIDGE=1".to_owned(),
        "GSETTINGS_BACKEND=memory".to_owned(),
        "DBUS_SESSION_BUS_ADDRESS=disabled:".to_owned(),
    ];
    program.own_env.splice(0..0, variables);
    let geometry = format!("{}x{}+0+0", size.width, size.height);
    // A daemon does not know the options of X.
    let set_font = format!("(push '(font . {FONT:?}) default-frame-alist)");
    let options = match is_daemon {
        true => vec!["--basic-display", "--eval", &set_font],
        false => vec!["--basic-display", "--font", FONT, "--geometry", &geometry],
    };
    program
        .options
        .extend(options.into_iter().map(str::to_owned));
    Ok(())
}

/// An Xauthority file with one random cookie, for any display.
fn write_cookie(file: &Path) -> io::Result<()> {
    const ANY_ADDRESS: [u8; 2] = [0xff, 0xff];
    let mut cookie = [0; COOKIE_LENGTH];
    File::open("/dev/urandom")?.read_exact(&mut cookie)?;
    let mut entry = ANY_ADDRESS.to_vec();
    // An entry's fields are the address, the display number, the scheme and the cookie. Each
    // follows its length, as a big-endian number of 16 bits.
    for field in [&b""[..], b"", COOKIE_SCHEME, &cookie] {
        entry.extend((field.len() as u16).to_be_bytes());
        entry.extend(field);
    }
    fs::write(file, entry)
}

fn find_fonts() -> Result<Vec<PathBuf>, Stop> {
    let mut installed = Vec::new();
    for folder in FONT_FOLDERS {
        collect_dejavu(Path::new(folder), 3, &mut installed);
    }
    let mut fonts = Vec::new();
    for (family, slant) in FAMILIES {
        for face in [
            String::new(),
            "-Bold".into(),
            format!("-{slant}"),
            format!("-Bold{slant}"),
        ] {
            let name = format!("{family}{face}.ttf");
            let font = installed
                .iter()
                .find(|file| file.ends_with(&name))
                .ok_or_else(|| {
                    Stop::SetUp(format!(
                        "A graphical test needs the font {name}. Install the package fonts-dejavu."
                    ))
                })?;
            fonts.push(font.clone());
        }
    }
    Ok(fonts)
}

fn collect_dejavu(folder: &Path, depth: usize, found: &mut Vec<PathBuf>) {
    for entry in folder.read_dir().into_iter().flatten().flatten() {
        if entry.file_name().as_encoded_bytes().starts_with(b"DejaVu") && entry.path().is_file() {
            found.push(entry.path());
        } else if depth > 0 && entry.file_type().is_ok_and(|kind| kind.is_dir()) {
            collect_dejavu(&entry.path(), depth - 1, found);
        }
    }
}

/// Links `fonts` into `folder`, and writes the settings by which fontconfig knows only those.
fn write_font_settings(file: &Path, folder: &Path, fonts: &[PathBuf]) -> io::Result<()> {
    fs::create_dir(folder)?;
    for font in fonts {
        symlink(font, folder.join(font.file_name().unwrap_or_default()))?;
    }
    let folder = folder.to_string_lossy();
    fs::write(
        file,
        include_str!("fonts.conf").replace("FOLDER", &escape(folder)),
    )
}
