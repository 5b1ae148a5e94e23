use std::{borrow::Cow, collections::HashMap, iter::once};

use super::{
    blackening::{self, Withheld},
    line::{self, index, text_equiv},
    table::{self, ReadCell},
    tags,
};
use crate::{
    formats::{
        OcrPage, angle,
        error::Fault,
        repair::{self, NO_BOX, Repairs},
        xml::{Element, within},
    },
    geometry::FileSpace,
    layout::{Line, Region},
    table::MAX_CELLS,
};

/// Lines that are made from a region's text cost no element each, so they need a limit of their own.
const MAX_REGION_TEXT_LINES: usize = 80_000;

pub(in crate::formats) fn read(
    root: &Element<'_>,
    repairs: &mut Repairs,
) -> Result<Vec<OcrPage>, Fault> {
    let mut reader = Reader {
        repairs,
        order: HashMap::new(),
        regions: Vec::new(),
        withheld: Withheld::default(),
        region_text_lines: 0,
        room_for_cells: MAX_CELLS,
    };
    root.all("Page").map(|page| reader.page(page)).collect()
}

struct Reader<'a, 'r> {
    repairs: &'r mut Repairs,
    /// Each listed region's place in the reading order.
    order: HashMap<Cow<'a, str>, usize>,
    regions: Vec<(usize, Region<FileSpace>)>,
    withheld: Withheld,
    region_text_lines: usize,
    /// In the whole file, since two far cells make a large grid.
    room_for_cells: usize,
}

impl<'a> Reader<'a, '_> {
    fn page(&mut self, page: &Element<'a>) -> Result<OcrPage, Fault> {
        self.order = HashMap::new();
        page.all("ReadingOrder").for_each(|order| self.list(order));
        self.region(page, "text", usize::MAX)?;
        self.regions.sort_by_key(|(place, _)| *place);
        let mut regions: Vec<_> = self.regions.drain(..).map(|(_, region)| region).collect();
        std::mem::take(&mut self.withheld).clear(regions.iter_mut().flat_map(|it| &mut it.lines));
        let size = repair::page_size(page.number("imageWidth"), page.number("imageHeight"));
        let image = page
            .attribute("imageFilename")
            .as_deref()
            .and_then(repair::image_name);
        Ok(OcrPage {
            image,
            ..self.repairs.page(size, regions)
        })
    }

    fn list(&mut self, group: &Element<'a>) {
        if let Some(id) = group.attribute("regionRef") {
            let place = self.order.len();
            self.order.entry(id).or_insert(place);
        }
        let mut members: Vec<_> = group.children().collect();
        members.sort_by_cached_key(|member| index(member));
        members.into_iter().for_each(|member| self.list(member));
    }

    /// A region that only holds others hands its kind and its place down to them.
    fn region(
        &mut self,
        element: &Element<'a>,
        outer_kind: &str,
        outer_place: usize,
    ) -> Result<(), Fault> {
        let kind = kind(element).unwrap_or_else(|| outer_kind.to_owned());
        let place = element
            .attribute("id")
            .and_then(|id| self.order.get(&id).copied())
            .unwrap_or(outer_place);
        let lines = self.lines(element)?;
        let (mut cells, mut others) = (Vec::new(), Vec::new());
        for child in element.children().filter(|child| is_region(child)) {
            match table::place(child).filter(|_| element.name == "TableRegion") {
                Some(place) => cells.push(self.cell(child, place)?),
                None => others.push(child),
            }
        }
        if element.child("Grid").is_some() && cells.is_empty() {
            self.repairs
                .warn("a table's grid was left out, as no region says which cell it is");
        }
        let is_kept =
            is_leaf(element) && !matches!(element.name, "SeparatorRegion" | "NoiseRegion");
        if is_kept || !lines.is_empty() || !cells.is_empty() {
            let shape = line::shape(element, self.repairs);
            let mut region = Region::new(kind.clone(), shape, lines);
            if !cells.is_empty() {
                table::fill(
                    &mut region,
                    element,
                    cells,
                    &mut self.room_for_cells,
                    self.repairs,
                );
            }
            self.regions.push((place, region));
        }
        others
            .into_iter()
            .try_for_each(|child| self.region(child, &kind, place))
    }

    fn cell(&mut self, element: &Element<'_>, place: table::Place) -> Result<ReadCell, Fault> {
        let (shape, mut lines) = (line::shape(element, self.repairs), Vec::new());
        for region in once(element).chain(element.descendants().filter(|it| is_region(it))) {
            lines.extend(self.lines(region)?);
        }
        let is_placeless =
            |line: &&mut Line<_>| line.shape.bounds == NO_BOX && line.baseline.is_empty();
        for line in lines.iter_mut().filter(is_placeless) {
            line.shape.bounds = shape.bounds;
        }
        if line::structure(element).is_some() {
            self.repairs
                .dropped_tag("structure", "a table's cell has no type");
        }
        Ok(ReadCell {
            place,
            shape,
            lines,
        })
    }

    /// A region's own lines.
    fn lines(&mut self, region: &Element<'_>) -> Result<Vec<Line<FileSpace>>, Fault> {
        if is_region(region) {
            tags::warn_of_all(region, self.repairs);
        }
        let mut lines: Vec<_> = region.all("TextLine").collect();
        if lines.iter().all(|line| index(line).is_some()) {
            lines.sort_by_cached_key(|line| index(line));
        }
        let mut lines = lines
            .into_iter()
            .map(|line| line::read(line, &mut self.withheld, self.repairs))
            .collect::<Result<Vec<_>, _>>()?;
        let angles = ["orientation", "readingOrientation"].map(|name| region.number(name));
        for line in &mut lines {
            angle::keep(line, Some(angles.iter().flatten().sum()));
        }
        if is_leaf(region) && lines.iter().all(|line| line.text.is_empty()) {
            self.fill_from_region(region, &mut lines)?;
        }
        blackening::hide_region(region, &mut lines, &mut self.withheld, self.repairs);
        Ok(lines)
    }

    /// Ground truth is sometimes typed a region at a time. Its text fills the lines if there are as many of each.
    fn fill_from_region(
        &mut self,
        region: &Element<'_>,
        lines: &mut Vec<Line<FileSpace>>,
    ) -> Result<(), Fault> {
        let (text, confidence) = text_equiv(region);
        let rows = || {
            text.split(['\n', '\r'])
                .filter(|row| !row.trim().is_empty())
        };
        let count = rows().count();
        if count == 0 {
            return Ok(());
        }
        self.region_text_lines += count;
        within(self.region_text_lines, MAX_REGION_TEXT_LINES, "lines")
            .map_err(|problem| region.fault(problem))?;
        if count != lines.len() {
            let shape = NO_BOX.into();
            *lines = vec![
                Line {
                    confidence,
                    ..Line::new(shape, String::new())
                };
                count
            ];
        }
        for (line, row) in lines.iter_mut().zip(rows()) {
            *line = self.repairs.line(
                region,
                Line {
                    text: row.to_owned(),
                    confidence,
                    ..line.clone()
                },
            )?;
        }
        Ok(())
    }
}

fn is_region(element: &Element<'_>) -> bool {
    element.name.ends_with("Region") || element.name == "TableCell"
}

fn is_leaf(element: &Element<'_>) -> bool {
    is_region(element) && !element.children().any(is_region)
}

fn kind(region: &Element<'_>) -> Option<String> {
    let stated = region.attribute("type");
    let implied = match (region.name, stated.as_deref()) {
        ("TextRegion", Some("paragraph" | "other")) | ("Page" | "TableCell", _) => None,
        ("TextRegion", stated) => stated,
        ("TableRegion", _) => Some("table"),
        (
            "ImageRegion" | "GraphicRegion" | "LineDrawingRegion" | "ChartRegion" | "MapRegion",
            _,
        ) => Some("image"),
        _ => Some("unknown"),
    };
    line::structure(region).or_else(|| repair::kind(implied?))
}
