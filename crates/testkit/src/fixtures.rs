//! Scans, drawn by libvips, and the requests that send them.

use std::process::Command;

use bytes::Bytes;
use scribe_proto::v1 as pb;
use sha2::{Digest, Sha256};
use tempfile::TempDir;

/// Runs each `vips` command in a fresh folder, and reads `result` from it.
pub fn vips(commands: &[&[&str]], result: &str) -> Bytes {
    let folder = TempDir::new().unwrap();
    for arguments in commands {
        let output = Command::new("vips")
            .args(*arguments)
            .current_dir(&folder)
            .output()
            .unwrap();
        assert!(
            output.status.success(),
            "vips {arguments:?}: {}",
            String::from_utf8_lossy(&output.stderr)
        );
    }
    std::fs::read(folder.path().join(result)).unwrap().into()
}

/// A 900 by 400 PNG with up to five lines of print that Tesseract reads exactly.
pub fn scan(text: &str) -> Bytes {
    vips(
        &[
            &[
                "text",
                "ink.v",
                text,
                "--font",
                "DejaVu Serif 12",
                "--dpi",
                "200",
                "--spacing",
                "20",
            ],
            &["embed", "ink.v", "page.v", "40", "40", "900", "400"],
            &["invert", "page.v", "page.png"],
        ],
        "page.png",
    )
}

/// A black image in the format of `extension`.
pub fn blank(width: u32, height: u32, extension: &str) -> Bytes {
    let name = format!("blank.{extension}");
    vips(
        &[&["black", &name, &width.to_string(), &height.to_string()]],
        &name,
    )
}

/// hOCR for a [`scan`]: each line 60 pixels below the last, each word 100 pixels wide.
pub fn hocr(lines: &[&str]) -> String {
    let mut body = String::new();
    for (row, line) in lines.iter().enumerate() {
        let (top, bottom, count) = (40 + row * 60, 80 + row * 60, line.split(' ').count());
        body += &format!(
            "<span class='ocr_line' title='bbox 40 {top} {} {bottom}'>",
            30 + count * 110
        );
        for (column, word) in line.split(' ').enumerate() {
            let left = 40 + column * 110;
            body += &format!(
                "<span class='ocrx_word' title='bbox {left} {top} {} {bottom}'>{word}</span> ",
                left + 100
            );
        }
        body += "</span>";
    }
    format!(
        "<html><head><meta name='ocr-system' content='tesseract 5'/></head><body><div class='ocr_page' title='bbox 0 0 900 400'>{body}</div></body></html>"
    )
}

pub fn sha256(bytes: &[u8]) -> String {
    hex::encode(Sha256::digest(bytes))
}

pub fn declaration(batch: &str, files: &[(&str, &Bytes)]) -> pb::StartUploadBatchRequest {
    let files = files.iter().map(|(name, bytes)| pb::UploadBatchFileInput {
        filename: name.to_string(),
        size: bytes.len() as u64,
        content_sha256: sha256(bytes),
    });
    pb::StartUploadBatchRequest {
        batch_id: batch.into(),
        files: files.collect(),
        ..Default::default()
    }
}

pub fn file(batch: &str, sequence: u32, bytes: &Bytes) -> pb::UploadItemImageRequest {
    pb::UploadItemImageRequest {
        batch_id: batch.into(),
        sequence,
        image_data: bytes.clone(),
        ..Default::default()
    }
}

/// PAGE with the lines of [`hocr`], as Transkribus exports it. With an empty `status` it does not say who made it.
pub fn page_xml(status: &str, lines: &[&str]) -> String {
    let metadata = if status.is_empty() {
        String::new()
    } else {
        format!(r#"<TranskribusMetadata status="{status}"/>"#)
    };
    let line = |(row, text): (usize, &&str)| {
        let (top, bottom) = (40 + row * 60, 80 + row * 60);
        format!(
            r#"<TextLine><Coords points="40,{top} 540,{top} 540,{bottom} 40,{bottom}"/><TextEquiv><Unicode>{text}</Unicode></TextEquiv></TextLine>"#
        )
    };
    let lines: String = lines.iter().enumerate().map(line).collect();
    format!(
        r#"<PcGts><Metadata>{metadata}</Metadata><Page imageWidth="900" imageHeight="400"><TextRegion>{lines}</TextRegion></Page></PcGts>"#
    )
}

/// A small picture in the format of `extension`, with `note` in each kind of metadata that the format can hold. It lies on
/// its side where the format can say so.
pub fn annotated(extension: &str, note: &str) -> Bytes {
    let segment = |marker: u8, body: &[u8]| {
        [
            &[0xFF, marker],
            &(body.len() as u16 + 2).to_be_bytes(),
            body,
        ]
        .concat()
    };
    let exif = [
        &b"Exif\0\0MM\0*\0\0\0\x08\0\x02"[..],
        b"\x01\x12\0\x03\0\0\0\x01\0\x06\0\0",
        b"\x01\x3B\0\x02",
        &(note.len() as u32 + 1).to_be_bytes(),
        b"\0\0\0\x26",
        b"\0\0\0\0",
        note.as_bytes(),
        b"\0",
    ];
    let xmp = format!(
        "http://ns.adobe.com/xap/1.0/\0<x:xmpmeta xmlns:x='adobe:ns:meta/'>{note}</x:xmpmeta>"
    );
    let plain = vips(
        &[
            &["text", "ink.v", "Up", "--dpi", "300"],
            &["embed", "ink.v", "plain.jpg[strip]", "4", "4", "96", "64"],
        ],
        "plain.jpg",
    );
    let jpeg = [
        &plain[..2],
        &segment(0xE1, &exif.concat()),
        &segment(0xE1, xmp.as_bytes()),
        &segment(0xED, format!("Photoshop 3.0\0{note}").as_bytes()),
        &segment(0xFE, note.as_bytes()),
        &plain[2..],
    ]
    .concat();
    let mut file = if extension == "jpg" {
        jpeg
    } else {
        let source = tempfile::Builder::new().suffix(".jpg").tempfile().unwrap();
        std::fs::write(&source, jpeg).unwrap();
        let name = format!("out.{extension}");
        vips(
            &[&[
                "colourspace",
                source.path().to_str().unwrap(),
                &name,
                "srgb",
            ]],
            &name,
        )
        .into()
    };
    match extension {
        "gif" => drop(file.splice(
            file.len() - 1..file.len() - 1,
            [&[0x21, 0xFE, note.len() as u8], note.as_bytes(), &[0]].concat(),
        )),
        // After the signature's box and that of the file's type.
        "jp2" => drop(
            file.splice(
                32..32,
                [
                    &(note.len() as u32 + 8).to_be_bytes(),
                    b"xml ",
                    note.as_bytes(),
                ]
                .concat(),
            ),
        ),
        "heic" => {}
        _ => file.extend(note.as_bytes()),
    }
    file.into()
}
