//! Where an annotation points, in each spelling that the Web Annotation model allows.

use super::{ids::Canvas, json::Json};
use crate::{
    geometry::{CanvasSpace, Point, Rect, Size},
    layout::Shape,
};

type Points = Vec<Point<CanvasSpace>>;

/// The resource that one target names, with its fragment if it has one.
pub fn resource<'a>(target: &'a Json<'_>) -> Option<&'a str> {
    let source = target.get("source").unwrap_or(target);
    source
        .as_str()
        .or_else(|| source.text("id"))
        .or_else(|| source.text("@id"))
}

pub fn resource_mut<'a, 'j>(target: &'a mut Json<'j>) -> Option<&'a mut Json<'j>> {
    if target.as_str().is_some() {
        return Some(target);
    }
    let name = ["source", "id", "@id"]
        .into_iter()
        .find(|name| target.get(name).is_some())?;
    resource_mut(target.get_mut(name)?)
}

pub fn is_on(resource: &str, canvas: &Canvas) -> bool {
    resource
        .strip_prefix(canvas.uri())
        .is_some_and(|rest| rest.is_empty() || rest.starts_with('#'))
}

fn selectors<'a, 'j>(target: &'a Json<'j>) -> impl Iterator<Item = &'a Json<'j>> {
    target
        .get("selector")
        .into_iter()
        .flat_map(Json::list)
        .flat_map(|selector| {
            let choices = ["default", "item", "items"]
                .into_iter()
                .filter_map(|name| selector.get(name));
            std::iter::once(selector).chain(choices.flat_map(Json::list))
        })
}

fn xywh(fragment: &str) -> Option<&str> {
    fragment
        .split(['#', '&'])
        .find_map(|part| part.strip_prefix("xywh="))
}

pub fn is_box(selector: &Json<'_>) -> bool {
    !is_svg(selector) && selector.text("value").and_then(xywh).is_some()
}

fn is_svg(selector: &Json<'_>) -> bool {
    selector
        .text("type")
        .is_some_and(|kind| kind.ends_with("SvgSelector"))
}

pub fn is_drawing(selector: &Json<'_>) -> bool {
    is_svg(selector)
        && selector
            .text("value")
            .is_some_and(|svg| svg.contains("<polygon") || svg.contains("<polyline"))
}

/// The target's box, or the box around its outline. `None` when it is the whole Canvas.
pub fn bounds(
    target: &Json<'_>,
    size: Size<CanvasSpace>,
) -> Result<Option<Rect<CanvasSpace>>, String> {
    let selected = selectors(target)
        .find(|selector| is_box(selector))
        .and_then(|selector| selector.text("value"));
    let Some(value) = selected
        .or_else(|| Some(resource(target)?.rsplit_once('#')?.1))
        .and_then(xywh)
    else {
        return Ok(Rect::around(&drawing(target, size).0).map(|rect| rect.clamped(size)));
    };
    let (unit, numbers) = value.split_once(':').unwrap_or(("pixel", value));
    let numbers: Option<Vec<f64>> = numbers
        .splitn(5, ',')
        .map(|number| number.trim().parse().ok())
        .collect();
    let (width, height) = (f64::from(size.width), f64::from(size.height));
    let [x, y, w, h] = match (unit, numbers.as_deref()) {
        ("pixel", Some(&[x, y, w, h]))
            if [x, y, w, h].iter().all(|number| number.fract() == 0.0) =>
        {
            [x, y, w, h]
        }
        ("percent", Some(&[x, y, w, h])) => {
            let [left, top, right, bottom] =
                [x * width, y * height, (x + w) * width, (y + h) * height]
                    .map(|edge| (edge / 100.0).round());
            [left, top, right - left, bottom - top]
        }
        _ => return Err("its box must be xywh=x,y,w,h in whole pixels".into()),
    };
    if x >= 0.0 && y >= 0.0 && w >= 1.0 && h >= 1.0 && x + w <= width && y + h <= height {
        Ok(Some(Rect::new(x as u32, y as u32, w as u32, h as u32)))
    } else {
        Err(format!(
            "its box {x},{y},{w},{h} must be at least 1 by 1 and lie inside the {width} by {height} Canvas"
        ))
    }
}

/// The outline and the baseline. Either is empty when it is absent or unreadable.
pub fn drawing(target: &Json<'_>, size: Size<CanvasSpace>) -> (Points, Points) {
    let find = |element, class| {
        let svgs = selectors(target)
            .filter(|selector| is_svg(selector))
            .filter_map(|selector| selector.text("value"));
        let mut tags = svgs
            .flat_map(|svg| svg.split('<'))
            .filter_map(|tag| tag.strip_prefix(element));
        tags.find(|tag| tag.contains(class))
            .and_then(|tag| points(tag, size))
            .unwrap_or_default()
    };
    (find("polygon", ""), find("polyline", "baseline"))
}

fn points(attributes: &str, size: Size<CanvasSpace>) -> Option<Points> {
    let list = attributes
        .split_once("points")?
        .1
        .split(['"', '\''])
        .nth(1)?;
    let numbers = list
        .split([',', ' ', '\t', '\n', '\r'])
        .filter(|number| !number.is_empty());
    let numbers: Vec<u32> = numbers
        .map(|n| Some(n.parse::<f64>().ok()?.round() as u32))
        .collect::<Option<_>>()?;
    Some(
        numbers
            .chunks_exact(2)
            .map(|pair| Point::new(pair[0], pair[1]).clamped(size))
            .collect(),
    )
}

/// Takes the selectors out of a target, with the members of a `Choice` in its place.
pub fn take_selectors<'j>(target: &mut Json<'j>) -> Vec<Json<'j>> {
    let members = |mut selector: Json<'j>| {
        let choices = ["default", "item", "items"].map(|name| selector.remove(name));
        let choices: Vec<_> = choices
            .into_iter()
            .flatten()
            .flat_map(Json::into_list)
            .collect();
        if choices.is_empty() {
            vec![selector]
        } else {
            choices
        }
    };
    let taken = target
        .get_mut("selector")
        .map(|selector| std::mem::replace(selector, Json::Array(Vec::new())));
    taken
        .into_iter()
        .flat_map(Json::into_list)
        .flat_map(members)
        .collect()
}

/// Points a target at a shape. Other selectors, and unknown properties, stay.
pub fn set_shape(
    target: &mut Json<'_>,
    canvas: &Canvas,
    shape: &Shape<CanvasSpace>,
    baseline: &[Point<CanvasSpace>],
) {
    if target.get("source").is_none() {
        if target
            .remove("id")
            .or_else(|| target.remove("@id"))
            .is_none()
        {
            *target = Json::Object(Vec::new());
        }
        target.set("type", "SpecificResource".into());
        target.set("source", canvas.reference(canvas.uri()));
    }
    let mut selectors = take_selectors(target);
    let mut put = |is_kind: fn(&Json<'_>) -> bool, kind: &'static str, value: Option<String>| {
        let mut old = None;
        for selector in selectors.extract_if(.., |selector| is_kind(selector)) {
            old.get_or_insert(selector);
        }
        if let Some(value) = value {
            let mut selector = old.unwrap_or_else(|| Json::object([("type", kind.into())]));
            selector.set("value", value.into());
            selectors.insert(0, selector);
        }
    };
    let Rect {
        x,
        y,
        width,
        height,
        ..
    } = shape.bounds;
    put(is_drawing, "SvgSelector", svg(&shape.outline, baseline));
    put(
        is_box,
        "FragmentSelector",
        Some(format!("xywh={x},{y},{width},{height}")),
    );
    target.set(
        "selector",
        if selectors.len() == 1 {
            selectors.remove(0)
        } else {
            Json::Array(selectors)
        },
    );
}

fn svg(outline: &[Point<CanvasSpace>], baseline: &[Point<CanvasSpace>]) -> Option<String> {
    let element = |(start, points): (&str, &[Point<CanvasSpace>])| {
        let points: Vec<_> = points
            .iter()
            .map(|point| format!("{},{}", point.x, point.y))
            .collect();
        (!points.is_empty()).then(|| format!(r#"<{start} points="{}"/>"#, points.join(" ")))
    };
    let elements: String = [
        ("polygon", outline),
        (r#"polyline class="baseline""#, baseline),
    ]
    .into_iter()
    .filter_map(element)
    .collect();
    (!elements.is_empty())
        .then(|| format!(r#"<svg xmlns="http://www.w3.org/2000/svg">{elements}</svg>"#))
}
