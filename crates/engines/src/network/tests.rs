use rand::{RngExt, SeedableRng, rngs::StdRng};

use super::{
    activation::Activation::{Gelu, HardSigmoid, Relu, Silu},
    architecture::differentiate,
    attention::Attention,
    depthwise::Depthwise,
    grid::Spare,
    layer::Layer,
    norm::Norm,
    step::Step::{self, Activate, Dense},
};

/// Not a multiple of any vector's width.
const CHANNELS: usize = 18;
const NUDGE: f32 = 0.01;

/// Every kind of step, and the shapes of its layers.
fn small_network(mut numbers: impl FnMut(usize) -> Vec<f32>) -> (Vec<Step>, Vec<Layer>) {
    let window = |layer, [height, width, stride]: [usize; 3]| {
        let window = Depthwise {
            height,
            width,
            stride,
        };
        Step::Depthwise(layer, window)
    };
    let norm = Norm {
        scale: numbers(CHANNELS).iter().map(|it| it + 1.0).collect(),
        shift: numbers(CHANNELS),
        epsilon: 1e-5,
    };
    let attend = Step::Attend(Attention { heads: 2, size: 9 });
    let steps = vec![
        window(0, [3, 3, 2]),
        Step::Gate(vec![
            Dense(1),
            Activate(Relu),
            Dense(2),
            Activate(HardSigmoid),
        ]),
        Step::Sum(vec![Dense(3), Activate(Gelu), Dense(4)], Vec::new()),
        window(5, [3, 3, 1]),
        Step::Pool(1),
        Step::Sum(
            vec![window(6, [1, 7, 1]), Activate(Silu)],
            vec![Step::Norm(norm), Dense(7), attend],
        ),
        Dense(8),
    ];
    let shapes = [
        (9, CHANNELS, true),
        (CHANNELS, 5, false),
        (5, CHANNELS, false),
        (CHANNELS, 70, false),
        (70, CHANNELS, false),
        (9, CHANNELS, true),
        (7, CHANNELS, true),
        (CHANNELS, 3 * CHANNELS, false),
        (CHANNELS, 4, false),
    ];
    let layer = |(inputs, outputs, is_depthwise)| Layer {
        outputs,
        is_depthwise,
        values: numbers((inputs + 1) * outputs),
    };
    let mut layers = shapes.map(layer);
    // Well clear of the ReLU's corner, where it has no slope to measure.
    layers[1]
        .parts_mut()
        .1
        .copy_from_slice(&[1.5, -1.5, 1.5, -1.5, 1.5]);
    (steps, layers.into())
}

#[test]
fn gradients_agree_with_finite_differences_in_every_kind_of_step() {
    let mut random = StdRng::seed_from_u64(1);
    let mut numbers =
        |count| -> Vec<f32> { (0..count).map(|_| random.random_range(-0.5..0.5)).collect() };
    let (steps, layers) = small_network(&mut numbers);
    let pixels = numbers(6 * 11 * CHANNELS);
    let mut spare = Spare::default();
    let mut loss = |layers: &[Layer], gradients: &mut [Layer]| {
        let mut input = spare.grid([6, 11, CHANNELS]);
        input
            .iter_mut()
            .zip(&pixels)
            .for_each(|(to, from)| *to = 4.0 * from);
        differentiate(&steps, layers, input, &[1, 3, 3, 2], gradients, &mut spare).unwrap()
    };
    let (mut gradients, mut unused) = (layers.clone(), layers.clone());
    loss(&layers, &mut gradients);

    for (index, gradient) in gradients.iter().enumerate() {
        let (mut error, mut size) = (0.0, 0.0);
        for (at, &computed) in gradient.values.iter().enumerate() {
            let [far_below, below, above, far_above] = [-2.0, -1.0, 1.0, 2.0].map(|nudges| {
                let mut nudged = layers.clone();
                nudged[index].values[at] += nudges * NUDGE;
                loss(&nudged, &mut unused)
            });
            // Four points, so that a nudge well above rounding is not misled by curvature.
            let measured = (8.0 * (above - below) - (far_above - far_below)) / (12.0 * NUDGE);
            error += (measured - computed).powi(2);
            size += computed.powi(2);
        }
        let relative = (error / size).sqrt();
        assert!(relative < 0.002, "layer {index} is off by {relative}");
    }
}
