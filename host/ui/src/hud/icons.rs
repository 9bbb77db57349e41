//! The PNG files that widgets name.

use std::collections::BTreeMap;
use std::fs::{self, File};
use std::io::BufReader;

use egui::{Color32, ColorImage, Context, TextureHandle, TextureId, TextureOptions};
use playset::services::Widget;

const LONGEST_SIDE: u32 = 1024;

#[derive(Default)]
pub(super) struct Icons(BTreeMap<String, Icon>);

struct Icon {
    /// `None` if the file cannot be read. The widget is then shown without it.
    texture: Option<TextureHandle>,
    /// When the file was last saved, as of reading it.
    modified: Option<std::time::SystemTime>,
}

impl Icons {
    pub fn get(&mut self, context: &Context, path: &str) -> Option<TextureId> {
        let icon = self.0.entry(path.to_owned()).or_insert_with(|| {
            let options = TextureOptions::LINEAR.with_mipmap_mode(Some(TextureOptions::LINEAR.minification));
            let texture = read(path).map(|image| context.load_texture(path, image, options));
            Icon { texture, modified: modified(path) }
        });
        icon.texture.as_ref().map(TextureHandle::id)
    }

    /// Drops those that no widget shows, and those whose file has been saved since.
    pub fn keep_only(&mut self, widgets: &[&Widget]) {
        self.0.retain(|path, icon| {
            widgets.iter().any(|widget| widget.icon.as_ref() == Some(path)) && modified(path) == icon.modified
        });
    }
}

fn modified(path: &str) -> Option<std::time::SystemTime> {
    fs::metadata(path).ok()?.modified().ok()
}

fn read(path: &str) -> Option<ColorImage> {
    // Opening a pipe would wait for ever.
    fs::metadata(path).ok().filter(fs::Metadata::is_file)?;
    let mut decoder = png::Decoder::new(BufReader::new(File::open(path).ok()?));
    decoder.set_transformations(png::Transformations::normalize_to_color8());
    let mut reader = decoder.read_info().ok()?;
    let (width, height) = reader.info().size();
    let mut bytes = vec![0; reader.output_buffer_size().filter(|_| width.max(height) <= LONGEST_SIDE)?];
    let frame = reader.next_frame(&mut bytes).ok()?;
    let pixels =
        bytes[..frame.buffer_size()].chunks_exact(frame.color_type.samples()).map(|pixel| match *pixel {
            [grey] => Color32::from_gray(grey),
            [grey, alpha] => Color32::from_rgba_unmultiplied(grey, grey, grey, alpha),
            [red, green, blue] => Color32::from_rgb(red, green, blue),
            [red, green, blue, alpha] => Color32::from_rgba_unmultiplied(red, green, blue, alpha),
            _ => Color32::TRANSPARENT,
        });
    Some(ColorImage::new([frame.width as usize, frame.height as usize], pixels.collect()))
}
