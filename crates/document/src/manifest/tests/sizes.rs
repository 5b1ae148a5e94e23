use super::*;
use crate::geometry::Size;

type Sides = (u32, u32);

/// Canvases of the first size, with images of the second.
fn sized(sizes: &[(Sides, Option<Sides>)]) -> Manifest {
    let sides = |(width, height): Sides| json!({ "width": width, "height": height });
    let canvas = |(at, &(canvas, declared)): (usize, &(Sides, Option<Sides>))| {
        let (name, body) = (
            at.to_string(),
            with(image("a.jpg"), declared.map_or(json!({}), sides)),
        );
        with(
            painted(&name, json!([painting(&name, body)])),
            sides(canvas),
        )
    };
    accepted(&v3(sizes.iter().enumerate().map(canvas).collect()))
}

fn sides(manifest: &Manifest) -> Vec<Sides> {
    manifest
        .canvases
        .iter()
        .map(|it| (it.size.width, it.size.height))
        .collect()
}

#[test]
fn a_tiny_canvas_and_one_size_for_images_of_several_shapes_are_placeholders() {
    let tiny = sized(&[((1, 1), Some((900, 1200)))]);
    let shared = sized(&[
        ((1000, 1400), Some((2000, 2800))),
        ((1000, 1400), Some((700, 350))),
    ]);

    assert_eq!(sides(&tiny), [(900, 1200)]);
    assert_eq!(sides(&shared), [(1000, 1400), (1400, 700)]);
    assert_eq!(
        shared.warnings,
        [
            "Canvas 2: its size of 1000 × 1400 is a placeholder, and was made 1400 × 700 to fit its image"
        ]
    );
}

#[test]
fn another_shape_of_unknown_cause_is_named_and_the_same_shape_is_not() {
    let manifest = sized(&[
        ((3600, 4831), Some((150, 201))),
        ((900, 1200), Some((1200, 900))),
        ((900, 1200), Some((1, 1))),
    ]);

    assert_eq!(sides(&manifest), [(3600, 4831), (900, 1200), (900, 1200)]);
    assert!(
        matches!(&manifest.warnings[..], [only] if only.starts_with("Canvas 2: it is 900 × 1200 and its image 1200 × 900")),
        "{:?}",
        manifest.warnings
    );
}

#[test]
fn a_square_is_a_placeholder_only_if_its_image_measures_otherwise() {
    let square = (1000, 1000);
    let mut manifest = sized(&[
        (square, None),
        ((600, 800), None),
        (square, Some(square)),
        (square, None),
    ]);

    manifest.fit_to_measured(vec![
        Some(Size::new(2000, 2000)),
        Some(Size::new(1500, 2000)),
        None,
    ]);

    assert_eq!(sides(&manifest), [square, (600, 800), (1500, 2000), square]);
    assert!(
        matches!(&manifest.warnings[..], [one, two] if one.starts_with("Canvas 3") && two.starts_with("Canvas 4")),
        "{:?}",
        manifest.warnings
    );
}
