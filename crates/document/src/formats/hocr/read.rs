use super::{
    element::{Role, Title},
    line::LineText,
};
use crate::{
    formats::{
        OcrPage,
        error::{Fault, Problem},
        repair::{self, NO_BOX, Repairs},
        xml::{Element, Node},
    },
    geometry::FileSpace,
    layout::{Line, Region, Shape},
};

pub(in crate::formats) fn read(
    document: &Element<'_>,
    repairs: &mut Repairs,
) -> Result<Vec<OcrPage>, Fault> {
    let (mut pages, mut outside) = (Vec::new(), None);
    find_pages(document, &mut pages, &mut outside);
    match outside {
        Some(_) if pages.is_empty() => pages.push(document),
        Some(element) => {
            return Err(element.fault(Problem::Structure(
                "a line or word lies outside every ocr_page",
            )));
        }
        None => {}
    }
    pages
        .into_iter()
        .map(|element| page(element, repairs))
        .collect()
}

fn find_pages<'a>(
    parent: &'a Element<'a>,
    pages: &mut Vec<&'a Element<'a>>,
    outside: &mut Option<&'a Element<'a>>,
) {
    for child in parent.children() {
        match Role::of(child) {
            Role::Page => pages.push(child),
            Role::Line | Role::Word => *outside = outside.or(Some(child)),
            _ => find_pages(child, pages, outside),
        }
    }
}

fn page(element: &Element<'_>, repairs: &mut Repairs) -> Result<OcrPage, Fault> {
    let mut walk = Walk {
        repairs,
        regions: Vec::new(),
        loose: LineText::default(),
    };
    let mut area = Area {
        kind: None,
        shape: None,
        open: None,
    };
    walk.children(element, &mut area)?;
    walk.end_loose(element, &mut area)?;
    let regions = walk.regions;
    let title = Title::of(element);
    // Boxes are measured from the image's corner, even when the page's own box starts further in.
    let size = title
        .edges()
        .and_then(|[x0, y0, x1, y1]| repair::page_size(Some(x0.max(x1)), Some(y0.max(y1))));
    Ok(OcrPage {
        image: title.image().and_then(repair::image_name),
        ..repairs.page(size, regions)
    })
}

/// The innermost element that can be a region. Areas nest and regions do not, so each run of lines makes one.
struct Area {
    kind: Option<String>,
    /// Until a region takes it.
    shape: Option<Shape<FileSpace>>,
    /// The index of the region that this area last added to.
    open: Option<usize>,
}

struct Walk<'r> {
    repairs: &'r mut Repairs,
    regions: Vec<Region<FileSpace>>,
    /// Text and words outside any line.
    loose: LineText,
}

impl Walk<'_> {
    fn children(&mut self, parent: &Element<'_>, area: &mut Area) -> Result<(), Fault> {
        for node in &parent.nodes {
            match node {
                Node::Text(text) => self.loose.text(text),
                Node::Element(element) => self.element(element, area)?,
            }
        }
        Ok(())
    }

    fn element(&mut self, element: &Element<'_>, area: &mut Area) -> Result<(), Fault> {
        let role = Role::of(element);
        let breaks = role.is_line_or_more()
            || (role == Role::Markup && matches!(element.name, "br" | "p" | "div"));
        if breaks {
            self.end_loose(element, area)?;
        }
        match role {
            Role::Page => Err(element.fault(Problem::Structure("a page holds another page"))),
            Role::Area(kind) => self.area(element, kind, area),
            Role::Float { as_area, .. }
                if element
                    .descendants()
                    .any(|inner| Role::of(inner).is_line_or_more()) =>
            {
                self.area(element, Some(as_area), area)
            }
            Role::Float { as_line, .. } => self.line(element, as_line, area),
            Role::Line => self.line(element, "text", area),
            Role::Word => self.loose.word(element, self.repairs),
            Role::Character | Role::Markup => self.children(element, area),
            Role::Hidden => Ok(()),
        }
    }

    fn area(
        &mut self,
        element: &Element<'_>,
        kind: Option<&str>,
        outer: &mut Area,
    ) -> Result<(), Fault> {
        let own_kind = element
            .attribute("data-kind")
            .as_deref()
            .or(kind)
            .and_then(repair::kind);
        let mut shape = Title::of(element).shape(self.repairs);
        // A paragraph that fills its block is that block.
        if let Some(block) = outer
            .shape
            .take_if(|block| block.bounds == shape.bounds && shape.outline.is_empty())
        {
            shape = block;
        }
        let mut area = Area {
            kind: own_kind.clone().or_else(|| outer.kind.clone()),
            shape: Some(shape),
            open: None,
        };
        let before = self.regions.len();
        self.children(element, &mut area)?;
        self.end_loose(element, &mut area)?;
        if let (Some(kind), Some(shape), true) =
            (own_kind, area.shape, self.regions.len() == before)
        {
            self.regions.push(Region::new(kind, shape, Vec::new()));
        }
        Ok(())
    }

    fn line(&mut self, element: &Element<'_>, kind: &str, area: &mut Area) -> Result<(), Fault> {
        if let Some(line) = LineText::read(element, self.repairs)? {
            self.add(line, kind, area);
        }
        Ok(())
    }

    fn end_loose(&mut self, element: &Element<'_>, area: &mut Area) -> Result<(), Fault> {
        if let Some(line) = std::mem::take(&mut self.loose).finish(element, None, self.repairs)? {
            self.repairs.warn("text outside any line was made a line");
            self.add(line, "text", area);
        }
        Ok(())
    }

    /// Unless the area says otherwise, a region is of the kind that all its lines agree on.
    fn add(&mut self, line: Line<FileSpace>, kind: &str, area: &mut Area) {
        let kind = area.kind.as_deref().unwrap_or(kind);
        let last = self.regions.len().checked_sub(1);
        match self.regions.last_mut().filter(|_| area.open == last) {
            Some(region) => {
                if region.kind != kind {
                    region.kind = "text".to_owned();
                }
                region.lines.push(line);
            }
            None => {
                area.open = Some(self.regions.len());
                let shape = area.shape.take().unwrap_or(NO_BOX.into());
                self.regions
                    .push(Region::new(kind.to_owned(), shape, vec![line]));
            }
        }
    }
}
