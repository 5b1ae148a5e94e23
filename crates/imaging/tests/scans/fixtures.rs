//! Every fixture shows one picture: a white page, black in its top left quarter.

use std::process::Command;

use bytes::Bytes;

pub const WIDTH: u32 = 600;
pub const HEIGHT: u32 = 400;

fn inked(x: u32, y: u32, width: u32, height: u32) -> bool {
    x < width / 2 && y < height / 2
}

fn picture<const N: usize>(width: u32, height: u32, ink: [u8; N], paper: [u8; N]) -> Vec<u8> {
    (0..height)
        .flat_map(|y| {
            (0..width).flat_map(move |x| {
                if inked(x, y, width, height) {
                    ink
                } else {
                    paper
                }
            })
        })
        .collect()
}

/// Runs libvips commands in a folder that holds `page.png`, or `clear.png`, whose paper is transparent black. The last
/// command writes `out.<extension>`.
pub fn made(commands: &[&str]) -> Bytes {
    let folder = tempfile::tempdir().unwrap();
    let vips = |command: &str| {
        let output = Command::new("vips")
            .args(command.split(' '))
            .current_dir(&folder)
            .output()
            .unwrap();
        assert!(
            output.status.success(),
            "vips {command}: {}",
            String::from_utf8_lossy(&output.stderr)
        );
    };
    let (name, samples, colour) = match commands[0].contains("clear.png") {
        true => (
            "clear.png",
            picture(WIDTH, HEIGHT, [0, 0, 0, 255], [0; 4]),
            image::ColorType::Rgba8,
        ),
        false => (
            "page.png",
            picture(WIDTH, HEIGHT, [0; 3], [255; 3]),
            image::ColorType::Rgb8,
        ),
    };
    image::save_buffer(folder.path().join(name), &samples, WIDTH, HEIGHT, colour).unwrap();
    commands.iter().for_each(|command| vips(command));
    let mut files = std::fs::read_dir(&folder)
        .unwrap()
        .map(|entry| entry.unwrap().path());
    std::fs::read(
        files
            .find(|path| path.file_stem().unwrap() == "out")
            .unwrap(),
    )
    .unwrap()
    .into()
}

pub fn with_exif_orientation(jpeg: &[u8], orientation: u8) -> Bytes {
    let exif = [
        b"\xFF\xE1\0\x22Exif\0\0II*\0\x08\0\0\0\x01\0\x12\x01\x03\0\x01\0\0\0",
        &[orientation][..],
        &[0; 7],
    ];
    [&jpeg[..2], &exif.concat(), &jpeg[2..]].concat().into()
}

/// One directory of a TIFF, for the kinds that libvips does not write.
pub struct Directory {
    /// Tags, and their values as 16-bit numbers.
    tags: Vec<(u16, Vec<u16>)>,
    strip: Vec<u8>,
}

impl Directory {
    fn new(
        width: u32,
        height: u32,
        bits: u16,
        compression: u16,
        photometric: u16,
        strip: Vec<u8>,
    ) -> Self {
        let tags = [
            (256, width as u16),
            (257, height as u16),
            (258, bits),
            (259, compression),
            (262, photometric),
        ];
        Self {
            tags: tags.map(|(tag, value)| (tag, vec![value])).into(),
            strip,
        }
    }

    pub fn grey(width: u32, height: u32) -> Self {
        Self::new(width, height, 8, 1, 1, picture(width, height, [0], [255]))
    }

    /// Grey in 16-bit samples.
    pub fn deep(ink: u16, paper: u16, photometric: u16) -> Self {
        let strip = picture(WIDTH, HEIGHT, ink.to_be_bytes(), paper.to_be_bytes());
        Self::new(WIDTH, HEIGHT, 16, 1, photometric, strip)
    }

    /// Grey or RGB, and one more sample of the kind that `extra` names.
    pub fn with_extra<const N: usize>(ink: [u8; N], paper: [u8; N], extra: u16) -> Self {
        let (photometric, strip) = (N as u16 / 2, picture(WIDTH, HEIGHT, ink, paper));
        Self::new(WIDTH, HEIGHT, 8, 1, photometric, strip)
            .with(277, &[N as u16])
            .with(338, &[extra])
    }

    /// In pixels an inch.
    pub fn at(self, across: u16, down: u16) -> Self {
        self.with(282, &[across]).with(283, &[down]).with(296, &[2])
    }

    /// Index 1 is black and the others are white, so that reading the indices as grey gives the wrong picture.
    pub fn palette() -> Self {
        let channel: Vec<u16> = (0..256)
            .map(|index| if index == 1 { 0 } else { u16::MAX })
            .collect();
        Self::new(WIDTH, HEIGHT, 8, 1, 3, picture(WIDTH, HEIGHT, [1], [0]))
            .with(320, &channel.repeat(3))
    }

    /// One-dimensional Group 3, with the run-length codes of ITU-T T.4.
    pub fn group3() -> Self {
        let (end_of_line, white_0) = ("000000000001", "00110101");
        let (black_300, white_300, white_600) = (
            "000001011011000001010100",
            "011011100101101",
            "011010000101000",
        );
        let row = |y| {
            if y < HEIGHT / 2 {
                [end_of_line, white_0, black_300, white_300]
            } else {
                [end_of_line, white_600, "", ""]
            }
        };
        let bits: String = (0..HEIGHT).flat_map(row).chain([end_of_line; 6]).collect();
        let byte = |bits: &[u8]| {
            bits.iter()
                .enumerate()
                .map(|(place, bit)| (bit - b'0') << (7 - place))
                .sum()
        };
        Self::new(
            WIDTH,
            HEIGHT,
            1,
            3,
            0,
            bits.as_bytes().chunks(8).map(byte).collect(),
        )
    }

    /// The lowest bit of each byte first, as fax software writes it.
    pub fn bits_reversed(mut self) -> Self {
        self.strip
            .iter_mut()
            .for_each(|byte| *byte = byte.reverse_bits());
        self.with(266, &[2])
    }

    pub fn with(mut self, tag: u16, values: &[u16]) -> Self {
        self.tags.push((tag, values.to_vec()));
        self
    }
}

/// A big-endian TIFF. libvips writes the other byte order.
pub fn tiff(directories: impl IntoIterator<Item = Directory>) -> Bytes {
    let mut file = b"MM\0*\0\0\0\0".to_vec();
    let mut link = 4;
    for Directory { tags, strip } in directories {
        let mut entries = vec![
            (273, 4, 1, file.len() as u32),
            (279, 4, 1, strip.len() as u32),
        ];
        file.extend(strip);
        file.resize(file.len().next_multiple_of(2), 0);
        for (tag, values) in tags {
            let value = if values.len() == 1 {
                u32::from(values[0]) << 16
            } else {
                file.len() as u32
            };
            entries.push((tag, 3u16, values.len() as u32, value));
            file.extend(values.iter().flat_map(|value| value.to_be_bytes()));
        }
        entries.sort();
        let start = (file.len() as u32).to_be_bytes();
        file[link..link + 4].copy_from_slice(&start);
        file.extend((entries.len() as u16).to_be_bytes());
        for (tag, kind, count, value) in entries {
            file.extend(
                [
                    &tag.to_be_bytes()[..],
                    &kind.to_be_bytes(),
                    &count.to_be_bytes(),
                    &value.to_be_bytes(),
                ]
                .concat(),
            );
        }
        link = file.len();
        file.extend([0; 4]);
    }
    file.into()
}
