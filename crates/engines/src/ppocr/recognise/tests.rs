use std::num::NonZeroUsize;

use super::*;

/// Black on white, which reads as "HOT" and a space.
const SIGNS: [&str; 5] = [
    ".#..#..##..###....",
    ".#..#.#..#..#.....",
    ".####.#..#..#.....",
    ".#..#.#..#..#.....",
    ".#..#..##...#.....",
];

fn line(width: usize) -> Vec<f32> {
    let shade = |at: usize| {
        let (x, y) = (at % width / 5, at / width % HEIGHT / 7);
        let row = SIGNS.get(y.wrapping_sub(1));
        match row.map(|row| row.as_bytes()[x % row.len()]) {
            Some(b'#') => -1.0,
            _ => 1.0,
        }
    };
    (0..3 * HEIGHT * width).map(shade).collect()
}

#[test]
fn the_own_network_reads_lines_of_any_width_as_the_graph_does() {
    let folder = std::env::var_os("SCRIBE_TEST_MODELS").unwrap_or_default();
    let file = Path::new(&folder).join("ppocr/rec.onnx");
    if !file.exists() {
        return scribe_testkit::skip(
            "SCRIBE_TEST_MODELS names no folder with the weights for print",
        );
    }
    let cores = Cores::new(NonZeroUsize::MIN);
    let own = Recogniser::load(&file, &file.with_extension("yml"), &cores).unwrap();
    let graph = Recogniser {
        weights: Weights::Other(Graph::load(&file, &cores).unwrap().into()),
        alphabet: own.alphabet.clone(),
    };
    assert!(own.small().is_some());

    for width in [904, 16, 88] {
        let [found, wanted] = [&own, &graph].map(|it| it.frames(&line(width)).unwrap());

        assert_eq!([found.len(), wanted.len()], [width / STRIDE; 2]);
        for (found, wanted) in found.iter().zip(&wanted) {
            assert_eq!(found.class, wanted.class);
            assert!((found.confidence - wanted.confidence).abs() < 1e-3);
            assert!((found.space - wanted.space).abs() < 1e-3);
        }
    }
    let letters = own.spell(&line(88)).unwrap().letters;
    assert_eq!(
        String::from_iter(letters.iter().map(|it| &*it.text)).trim(),
        "HOT"
    );
}
