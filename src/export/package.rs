//! A ZIP for a repository: each page's text and scan, a table that leads back to their sources, and a METS file.

use bytes::Bytes;
use scribe_actors::{blocking, publishing::manifest_page};
use scribe_document::{
    formats::{
        Format,
        mets::{self, Listed, ListedPage},
    },
    geometry::Rotation,
    sheet::text_cell,
};
use scribe_domain::Described;
use scribe_imaging::Format as ImageFormat;
use scribe_store::{
    blobs::Part,
    images::{Image, ImageState, Source},
};

use super::{ExportedPage, archive::Archive, own_size};
use crate::{
    call::Call,
    error::{ApiError, Reply},
};

const TABLE: &str = "pages.csv";
const COLUMNS: [&str; 15] = [
    "file",
    "canvas",
    "image_url",
    "external_reference",
    "revision",
    "state",
    "item_id",
    "identifier",
    "title",
    "sequence",
    "label",
    "source_file",
    "turn",
    "width",
    "height",
];

#[derive(Clone, Copy)]
pub struct Contents {
    pub format: Format,
    pub reading_text: bool,
    pub own_pixels: bool,
    pub has_scans: bool,
}

pub struct Package {
    contents: Contents,
    /// It holds its compressor, which is too large for the stack of a task.
    archive: Box<Archive>,
    table: csv::Writer<Vec<u8>>,
    mets: mets::Writer,
    /// Of the item in hand.
    pages: Vec<ListedPage>,
}

impl Package {
    pub fn new(contents: Contents) -> Reply<Self> {
        let mut table = csv::Writer::from_writer(Vec::new());
        table
            .write_record(COLUMNS)
            .map_err(|_| ApiError::internal())?;
        Ok(Self {
            contents,
            archive: Box::default(),
            table,
            mets: mets::Writer::default(),
            pages: Vec::new(),
        })
    }

    /// Answers the next bytes of the file. `stem` is the path of the page's files, without an extension.
    pub async fn add_page(
        mut self,
        call: &Call,
        item: &Described,
        page: ImageState,
        stem: String,
    ) -> Reply<(Vec<u8>, Self)> {
        let Contents {
            format, own_pixels, ..
        } = self.contents;
        let path = format!("{stem}.{}", format.extension());
        let row = row(call, &path, item, &page, own_pixels)?;
        self.table
            .write_record(row)
            .map_err(|_| ApiError::internal())?;
        let (image, revision) = (page.image, page.revision);
        let exported = ExportedPage::unless_withheld(&call.app, &image, revision).await?;
        let exported = exported.with_reading_text(self.contents.reading_text);
        let scan = scan_of(call, &image, self.contents).await?;
        let add = move || {
            let mut exported = if own_pixels {
                exported.in_own_pixels(&image)
            } else {
                exported
            };
            let (mut bytes, scan) = match (scan, &image.source) {
                (Some(scan), _) => {
                    let kind = ImageFormat::sniff(&scan).map_err(|_| ApiError::internal())?;
                    let path = format!("{stem}.{}", kind.extension());
                    if !own_pixels {
                        path.rsplit('/')
                            .next()
                            .unwrap_or_default()
                            .clone_into(&mut exported.scan);
                    }
                    (
                        self.archive.add_scan(&path, &scan)?,
                        Listed::packed(&path, kind.media_type(), &scan),
                    )
                }
                (None, Source::Remote(url)) => (Vec::new(), Listed::at_url(url)),
                (None, Source::Upload(name)) => (
                    Vec::new(),
                    Listed::at_path(&format!("{stem}.{}", name.extension())),
                ),
            };
            let text = exported.write(format);
            bytes.extend(self.archive.add(&path, text.as_bytes())?);
            self.pages.push(ListedPage {
                position: image.position,
                label: (image.given_label.is_some() || image.canvas_uri.is_some())
                    .then(|| image.label()),
                scan,
                text: Listed::packed(&path, format.media_type(), text.as_bytes()),
            });
            Ok((bytes, self))
        };
        blocking(add).await?
    }

    pub fn end_item(&mut self, title: &str) {
        self.mets.add_item(title, std::mem::take(&mut self.pages));
    }

    /// Blocks.
    pub fn finish(self) -> Reply<Vec<u8>> {
        let Self {
            mut archive,
            table,
            mets,
            ..
        } = self;
        let table = table.into_inner().map_err(|_| ApiError::internal())?;
        let mets = mets.finish(Listed::packed(TABLE, "text/csv", &table));
        Ok([
            archive.add(TABLE, &table)?,
            archive.add("mets.xml", mets.as_bytes())?,
            archive.finish()?,
        ]
        .concat())
    }
}

/// The upload, or a turned copy if that is what the boxes fit. An image that is kept elsewhere stays there.
async fn scan_of(call: &Call, image: &Image, contents: Contents) -> Reply<Option<Bytes>> {
    Ok(match &image.source {
        Source::Upload(_) if !contents.has_scans => None,
        Source::Upload(name) if contents.own_pixels || image.turn == Rotation::NONE => {
            Some(call.app.store.blobs().read(name, Part::Source).await?)
        }
        Source::Upload(_) => Some(call.app.actors.display_copy(image).await?),
        Source::Remote(_) => None,
    })
}

fn row(
    call: &Call,
    path: &str,
    item: &Described,
    page: &ImageState,
    own_pixels: bool,
) -> Reply<[String; COLUMNS.len()]> {
    let (actors, image) = (&call.app.actors, &page.image);
    let canvas = actors.canvas(image);
    let (quarters, size) = if own_pixels {
        (0, own_size(image))
    } else {
        (image.turn.quarters(), image.size)
    };
    let cells: [&str; _] = [
        path,
        canvas.uri(),
        &actors.presenter.file_url(&manifest_page(image)?),
        &item.external_reference_id,
        &page.revision.to_string(),
        page.state.as_str(),
        &item.id.to_string(),
        &item.record.identifier,
        &item.title,
        &image.position.to_string(),
        &image.label(),
        image
            .master
            .as_ref()
            .map_or(&image.filename, |master| &master.filename),
        &(90 * u32::from(quarters)).to_string(),
        &size.width.to_string(),
        &size.height.to_string(),
    ];
    Ok(cells.map(|cell| text_cell(cell).into_owned()))
}
