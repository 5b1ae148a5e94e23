//! The rules for a folder, lent to clients that cannot run them.

use scribe_document::{
    file_names::natural_path_key,
    formats::{Format, mets},
    package::{self, File, Kind, Reason},
};
use scribe_proto::v1 as pb;

use super::{Call, Reply};

pub async fn arrange(
    call: Call,
    request: pb::ArrangeFilesRequest,
) -> Reply<pb::ArrangeFilesResponse> {
    let work = move || arranged(request.files);
    Ok(call.app.actors.in_turn(call.workspace(), work).await?)
}

fn arranged(mut files: Vec<pb::FileToArrange>) -> pb::ArrangeFilesResponse {
    files.sort_by_cached_key(|file| natural_path_key(&file.path));
    let files: Vec<_> = files.into_iter().map(file).collect();
    let package = package::arrange(&files);
    let path = |file: usize| files[file].path.clone();
    let remark = |file, text| pb::FileRemark {
        path: path(file),
        text,
    };
    let why = |reason| match reason {
        Reason::Copy => "a copy of a scan that is used",
        Reason::SpareOcr => "its page has another OCR file",
        Reason::Unrelated => "neither a scan nor the text of one",
    };
    pb::ArrangeFilesResponse {
        pages: (package.pages.into_iter())
            .map(|page| pb::ArrangedPage {
                scan: path(page.scan),
                ocr: page.ocr.map(path).unwrap_or_default(),
                label: page.label.unwrap_or_default(),
                folder: page.folder,
            })
            .collect(),
        left_out: (package.left_out.into_iter())
            .map(|(file, reason)| remark(file, why(reason).to_owned()))
            .collect(),
        warnings: (package.faults.into_iter())
            .map(|(file, fault)| remark(file, fault))
            .collect(),
    }
}

fn file(file: pb::FileToArrange) -> File {
    let kind = match file.kind() {
        pb::FileKind::Unspecified => Kind::Other,
        pb::FileKind::Image => Kind::Image,
        pb::FileKind::LargeImage => Kind::LargeImage,
        pb::FileKind::Document => Kind::Document,
        pb::FileKind::Page => Kind::Ocr(Format::Page),
        pb::FileKind::Alto => Kind::Ocr(Format::Alto),
        pb::FileKind::Hocr => Kind::Ocr(Format::Hocr),
        pb::FileKind::Mets => Kind::Mets(mets::read(&file.mets)),
    };
    File {
        path: file.path,
        size: file.size,
        kind,
    }
}
