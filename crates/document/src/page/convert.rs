//! Between a page and a [`Layout`].

use std::{collections::HashSet, iter::once};

use scribe_domain::{ImageId, limits::MAX_ANNOTATIONS};

use super::{
    AnnotationKey, Canvas, Granularity, Page, PageError, Site, Writer,
    annotation::{Edit, Item},
    draft,
    json::Json,
    reconcile::texts,
    target,
};
use crate::{
    geometry::{CanvasSpace, Point, Rect, Size, Space},
    layout::{Layout, Line, Region, Shape, Word},
    text,
};

/// A line as a job or an enrichment needs it.
#[derive(Clone, Debug, PartialEq)]
pub struct PageLine {
    pub key: AnnotationKey,
    pub shape: Shape<CanvasSpace>,
    pub baseline: Vec<Point<CanvasSpace>>,
    pub text: String,
    pub confidence: Option<f32>,
    pub written_by: Option<Writer>,
}

impl Page {
    /// An OCR file's page, scaled to the Canvas. It is refused if it is over a limit.
    pub fn from_import<S: Space>(canvas: &Canvas, layout: Layout<S>) -> Result<Self, PageError> {
        let page = Self::build(canvas, layout, Writer::Import)?;
        page.check(canvas.site().max_annotations).map(|()| page)
    }

    /// An engine's page, scaled to the Canvas. Over a limit it keeps its lines and loses its word boxes.
    pub fn from_engine<S: Space>(
        canvas: &Canvas,
        mut layout: Layout<S>,
    ) -> Result<Self, PageError> {
        let room = canvas.site().max_annotations;
        if layout.annotation_count() > room {
            layout.lines_mut().for_each(|line| line.words.clear());
        }
        Self::build(canvas, layout, Writer::Model)?.shrunk_to(room)
    }

    fn build<S: Space>(
        canvas: &Canvas,
        mut layout: Layout<S>,
        writer: Writer,
    ) -> Result<Self, PageError> {
        layout.settle();
        let (count, limit) = (layout.annotation_count(), canvas.site().max_annotations);
        if count > limit {
            return Err(PageError::TooManyAnnotations { limit });
        }
        let mut items = Vec::with_capacity(count);
        for region in &layout.scaled(canvas.size()).regions {
            let block = Edit::new(canvas, Granularity::Block, &region.shape, &[])
                .kind(&region.kind)
                .table(region.table.as_ref())
                .finish();
            items.push(block.clone());
            for line in &region.lines {
                let mut edit = Edit::new(canvas, Granularity::Line, &line.shape, &line.baseline)
                    .parent(Some(block.key));
                if let Some(kind) = &line.kind {
                    edit = edit.kind(kind);
                }
                if let Some((table, cell)) = region.table.as_ref().zip(line.cell) {
                    edit = edit.cell(table, cell);
                }
                let writer = (!line.text.is_empty() || !line.marks.is_empty()).then_some(writer);
                let item = edit
                    .text(&line.text)
                    .marks(&line.marks)
                    .halves(&line.halves)
                    .confidence(line.confidence)
                    .written_by(writer)
                    .finish();
                let words = word_items(canvas, &item, &line.words);
                items.extend(once(item).chain(words));
            }
        }
        Ok(Self::empty(canvas).with_items(items))
    }

    /// In reading order.
    pub fn lines(&self) -> Vec<PageLine> {
        let line = |item: &Item| {
            let (shape, baseline) = item.drawing(&self.canvas);
            let (text, confidence) = (item.text().to_owned(), item.confidence());
            PageLine {
                key: item.key,
                shape,
                baseline,
                text,
                confidence,
                written_by: item.written_by(),
            }
        };
        self.all(Granularity::Line).map(line).collect()
    }

    /// Each line that has text, on a line of its own.
    pub fn text(&self) -> String {
        self.line_texts().join("\n")
    }

    pub(crate) fn line_texts(&self) -> Vec<&str> {
        let rows = self.rows().filter(|row| !row.is_blank());
        rows.map(|row| row.text()).collect()
    }

    pub(crate) fn line_boxes(&self) -> Vec<Rect<CanvasSpace>> {
        self.all(Granularity::Line)
            .map(|line| line.bounds)
            .collect()
    }

    /// What counts as a line of text: lines and words without one, or on a page with neither, the finest level with text.
    pub(super) fn rows(&self) -> impl Iterator<Item = &Item> {
        use Granularity::*;
        let is_row = |item: &Item| item.is(Line) || item.is(Word) && item.parent.is_none();
        let has_text = |level: &Granularity| self.all(*level).any(|item| !item.is_blank());
        let coarse = if self.items.iter().any(is_row) {
            None
        } else {
            [Paragraph, Block, Page].into_iter().find(has_text)
        };
        self.items
            .iter()
            .filter(move |item| is_row(item) || coarse.is_some_and(|level| item.is(level)))
    }

    /// Lines keep their order. Where that leaves a region and comes back, the region appears twice.
    pub fn to_layout(&self) -> Layout<CanvasSpace> {
        let rows: HashSet<_> = self.rows().map(|row| row.key).collect();
        let named: HashSet<_> = self.rows().filter_map(|row| row.parent).collect();
        let tables = self.tables();
        let region = |block: &Item| Region {
            kind: block.kind().unwrap_or_else(|| "text".into()),
            shape: block.drawing(&self.canvas).0,
            lines: Vec::new(),
            table: tables.get(&block.key).cloned(),
        };
        let mut regions: Vec<Region<CanvasSpace>> = Vec::new();
        // The block of the last region, unless that was made up for lines that have none.
        let mut open: Option<&Item> = None;
        for item in self.items.iter() {
            if rows.contains(&item.key) {
                let named = item
                    .parent
                    .and_then(|key| self.get(key))
                    .filter(|block| block.is(Granularity::Block));
                let block = named.or(open.filter(|block| {
                    block.bounds.overlap(item.bounds) > item.bounds.area() / 2
                        && !tables.contains_key(&block.key)
                }));
                if regions.is_empty() || block.map(|block| block.key) != open.map(|block| block.key)
                {
                    let made_up = || Region::new("text", item.bounds.into(), Vec::new());
                    regions.push(block.map_or_else(made_up, region));
                }
                open = block;
                if let Some(region) = regions.last_mut() {
                    if block.is_none() {
                        region.shape.bounds = region.shape.bounds.union(item.bounds);
                    }
                    let cell = region.table.as_ref().map(|table| item.cell_in(table));
                    region.lines.push(Line {
                        cell,
                        ..self.layout_line(item)
                    });
                }
            } else if item.is(Granularity::Block) && !named.contains(&item.key) {
                regions.push(region(item));
                open = Some(item);
            }
        }
        let mut layout = Layout {
            size: self.canvas.size(),
            regions,
        };
        layout.settle();
        layout
    }

    fn layout_line(&self, item: &Item) -> Line<CanvasSpace> {
        let word = |word: &Item| Word {
            shape: word.drawing(&self.canvas).0,
            text: word.text().to_owned(),
            confidence: word.confidence(),
        };
        let words =
            Some(self.words(item.key)).filter(|words| text::spells(texts(words), item.text()));
        let words = words
            .into_iter()
            .flatten()
            .filter(|word| !word.is_blank())
            .map(word)
            .collect();
        let (shape, baseline) = item.drawing(&self.canvas);
        Line {
            baseline,
            halves: item.halves(),
            confidence: item.confidence(),
            words,
            kind: item.kind(),
            marks: item.marks(),
            ..Line::new(shape, item.text().to_owned())
        }
    }
}

/// Nothing, unless the words spell the line.
pub(super) fn word_items(canvas: &Canvas, line: &Item, words: &[Word<CanvasSpace>]) -> Vec<Item> {
    let spelled = text::spells(words.iter().map(|word| word.text.as_str()), line.text());
    let item = |word: &Word<CanvasSpace>| {
        let edit = Edit::new(canvas, Granularity::Word, &word.shape, &[]).parent(Some(line.key));
        edit.text(&word.text).confidence(word.confidence).finish()
    };
    words
        .iter()
        .filter(|word| spelled && !word.text.trim().is_empty())
        .map(item)
        .collect()
}

/// Reads an AnnotationPage from anywhere. It does not state its Canvas's size, so the layout just holds its boxes.
pub fn read_layout(json: &str) -> Result<Layout<CanvasSpace>, PageError> {
    let canvas_of = |text: &str| {
        let tree = Json::parse(text)
            .ok()
            .filter(|tree| tree.text("textGranularity").is_some())?;
        let resource = target::resource(tree.get("target")?.list().first()?)?;
        Some(
            resource
                .rsplit_once("#xywh=")
                .map_or(resource, |(uri, _)| uri)
                .to_owned(),
        )
    };
    let annotations = draft::annotations(json)?;
    let Some(uri) = annotations.iter().copied().find_map(canvas_of) else {
        return match annotations.is_empty() {
            true => Ok(Layout::empty(Size::new(1, 1))),
            false => Err(PageError::Malformed(
                "no annotation has a textGranularity and a target".into(),
            )),
        };
    };
    if json.contains("xywh=percent:") {
        return Err(PageError::Malformed(
            "boxes in percent need the Canvas's size, which this file does not give".into(),
        ));
    }
    let site = Site::new("").with_max_annotations(MAX_ANNOTATIONS);
    let unbounded = Size::new(u32::MAX, u32::MAX);
    let page = Page::empty(&site.canvas(ImageId(0), Some(&uri), unbounded)).revise(json)?;
    let boxes = page
        .items
        .iter()
        .map(|item| item.bounds)
        .filter(|rect| rect.width < unbounded.width);
    let all = boxes.fold(Rect::new(0, 0, 1, 1), Rect::union);
    let size = Size::new(all.right(), all.bottom());
    // Scaling to the same size clamps an annotation of the whole Canvas.
    Ok(Layout {
        size,
        ..page.to_layout()
    }
    .scaled(size))
}
