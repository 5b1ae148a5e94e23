//! Takes the layers out of an ONNX file in their order, with biases and batch norms folded in.

use std::{collections::HashMap, fs::File, path::Path};

use rten_onnx::onnx::{DataType, ModelProto, NodeProto, TensorProto};

use super::layer::Layer;

#[derive(Default)]
pub(super) struct Weights {
    pub layers: Vec<Layer>,
    /// The scale and then the shift of each layer norm.
    pub norms: Vec<Vec<f32>>,
}

struct Tensor {
    shape: Vec<usize>,
    values: Vec<f32>,
}

/// `None` if the graph is not made of such layers.
pub(super) fn read(file: &Path) -> Option<Weights> {
    let graph = ModelProto::parse_file(File::open(file).ok()?).ok()?.graph?;
    let initial = graph.initializer.iter();
    let mut constants: HashMap<&str, &TensorProto> = initial
        .filter_map(|tensor| Some((tensor.name.as_deref()?, tensor)))
        .collect();
    let (mut weights, mut follows_layer) = (Weights::default(), false);
    for node in &graph.node {
        let input = |index: usize| constants.get(node.input.get(index)?.as_str()).copied();
        let numbers = |index: usize| input(index).and_then(tensor);
        let kind = node.op_type.as_deref()?;
        match (kind, numbers(1).filter(|it| it.values.len() > 1)) {
            ("Identity" | "Constant", _) => {
                let own = node.attribute.iter().find_map(|it| it.t.as_ref());
                let constant = own.or(input(0));
                constants.extend(node.output.first().map(String::as_str).zip(constant));
                continue;
            }
            ("Conv", Some(kernel)) => weights.layers.push(convolution(&kernel)?),
            ("MatMul", Some(matrix)) => weights.layers.push(linear(matrix)?),
            ("Add", Some(bias)) if follows_layer => add_bias(weights.layers.last_mut()?, &bias)?,
            ("Mul" | "Add", Some(part)) => weights.norms.push(part.values),
            ("BatchNormalization", Some(gain)) => {
                let parts = [gain, numbers(2)?, numbers(3)?, numbers(4)?];
                fold(weights.layers.last_mut()?, node, parts.map(|it| it.values))?;
            }
            _ => {}
        }
        if let ("Conv", Some(bias)) = (kind, numbers(2)) {
            add_bias(weights.layers.last_mut()?, &bias)?;
        }
        follows_layer = matches!(kind, "Conv" | "MatMul");
    }
    Some(weights)
}

fn tensor(proto: &TensorProto) -> Option<Tensor> {
    proto.data_type.filter(|&kind| kind == DataType::FLOAT)?;
    let values = match &proto.raw_data {
        Some(bytes) => {
            let bytes = bytes.borrow();
            let numbers = bytes.as_chunks().0.iter();
            numbers.map(|&number| f32::from_le_bytes(number)).collect()
        }
        None => proto.float_data.clone(),
    };
    let shape: Vec<_> = proto.dims.iter().map(|&side| side as usize).collect();
    let count = shape
        .iter()
        .try_fold(1, |count: usize, &side| count.checked_mul(side))?;
    (count == values.len()).then_some(Tensor { shape, values })
}

fn convolution(kernel: &Tensor) -> Option<Layer> {
    let [outputs, channels, height, width] = kernel.shape[..] else {
        return None;
    };
    let taps = height * width;
    let mut values = vec![0.0; (taps * channels + 1) * outputs];
    for (index, &weight) in kernel.values.iter().enumerate() {
        let (output, channel) = (index / taps / channels, index / taps % channels);
        values[(index % taps * channels + channel) * outputs + output] = weight;
    }
    Some(Layer {
        outputs,
        is_depthwise: channels == 1,
        values,
    })
}

fn linear(Tensor { shape, mut values }: Tensor) -> Option<Layer> {
    let [_, outputs] = shape[..] else {
        return None;
    };
    values.resize(values.len() + outputs, 0.0);
    Some(Layer {
        outputs,
        is_depthwise: false,
        values,
    })
}

fn add_bias(layer: &mut Layer, bias: &Tensor) -> Option<()> {
    (bias.values.len() == layer.outputs).then(|| layer.parts_mut().1.copy_from_slice(&bias.values))
}

fn fold(layer: &mut Layer, node: &NodeProto, parts: [Vec<f32>; 4]) -> Option<()> {
    let outputs = layer.outputs;
    parts
        .iter()
        .all(|part| part.len() == outputs)
        .then_some(())?;
    let [gain, shift, mean, variance] = parts;
    let mut attributes = node.attribute.iter();
    let epsilon = attributes.find(|it| it.name.as_deref() == Some("epsilon"));
    let epsilon = epsilon.and_then(|it| it.f).unwrap_or(1e-5);
    let factor = |output: usize| gain[output] / (variance[output] + epsilon).sqrt();
    let (weights, bias) = layer.parts_mut();
    for (index, weight) in weights.iter_mut().enumerate() {
        *weight *= factor(index % outputs);
    }
    for (output, bias) in bias.iter_mut().enumerate() {
        *bias = (*bias - mean[output]) * factor(output) + shift[output];
    }
    Some(())
}
