//! Between what travels, JSON or binary, and the binary form that the generated types read and write.

use bytes::Bytes;
use prost::{
    Message,
    encoding::{DecodeContext, WireType, decode_key, decode_varint, skip_field},
};
use prost_reflect::{DeserializeOptions, DynamicMessage, Kind, MessageDescriptor};

use crate::{ConnectError, Method, rules};

/// Two bytes of request can become a hundred of memory, so values are counted before any is decoded. The largest
/// valid request has about 15,000.
const MAX_VALUES: usize = 100_000;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Codec {
    Binary,
    Json,
}

impl Codec {
    pub fn content_type(self, streaming: bool) -> &'static str {
        match (self, streaming) {
            (Self::Binary, false) => "application/proto",
            (Self::Json, false) => "application/json",
            (Self::Binary, true) => "application/connect+proto",
            (Self::Json, true) => "application/connect+json",
        }
    }

    /// Checks a request against its fields' rules, and gives its binary form. No error quotes the request.
    pub fn read_request(self, method: &Method, body: Bytes) -> Result<Bytes, ConnectError> {
        let request = method.request();
        let values = match self {
            Self::Binary => binary_values(&request, &body).ok_or_else(|| not_binary(&request))?,
            Self::Json => json_values(&body),
        };
        if values > MAX_VALUES {
            return Err(ConnectError::invalid_argument(format!(
                "the request has more than {MAX_VALUES} values"
            )));
        }
        match self {
            Self::Binary => {
                let message = DynamicMessage::decode(request.clone(), body.clone());
                rules::check(&message.map_err(|_| not_binary(&request))?)?;
                Ok(body)
            }
            Self::Json => {
                let message = parse_json(request, &body)?;
                drop(body);
                rules::check(&message)?;
                Ok(message.encode_to_vec().into())
            }
        }
    }

    /// Gives the form in which a binary message travels.
    pub fn write(
        self,
        descriptor: MessageDescriptor,
        binary: Bytes,
    ) -> Result<Bytes, ConnectError> {
        match self {
            Self::Binary => Ok(binary),
            Self::Json => {
                let message = DynamicMessage::decode(descriptor, binary)
                    .map_err(|_| ConnectError::internal())?;
                serde_json::to_vec(&message)
                    .map(Bytes::from)
                    .map_err(|_| ConnectError::internal())
            }
        }
    }

    pub(crate) fn read_response(self, method: &Method, body: Bytes) -> Result<Bytes, ConnectError> {
        match self {
            Self::Binary => Ok(body),
            Self::Json => Ok(parse_json(method.response(), &body)?.encode_to_vec().into()),
        }
    }
}

fn not_binary(descriptor: &MessageDescriptor) -> ConnectError {
    ConnectError::invalid_argument(format!(
        "the body is not a binary {}",
        descriptor.full_name()
    ))
}

fn parse_json(descriptor: MessageDescriptor, body: &[u8]) -> Result<DynamicMessage, ConnectError> {
    let mut json = serde_json::Deserializer::from_slice(body);
    let mut track = serde_path_to_error::Track::new();
    // A client may be generated from a newer API than the server's.
    let options = DeserializeOptions::new().deny_unknown_fields(false);
    let tracked = serde_path_to_error::Deserializer::new(&mut json, &mut track);
    let parsed = DynamicMessage::deserialize_with_options(descriptor, tracked, &options);
    parsed
        .and_then(|message| json.end().map(|()| message))
        .map_err(|error| {
            let place = format!("line {}, column {}", error.line(), error.column());
            // Only a field that the API defines can have the wrong type, so the path holds none of the caller's words.
            let path = track.path();
            ConnectError::invalid_argument(match (error.is_data(), path.iter().len()) {
                (true, 0) => "the body must be a JSON object".to_owned(),
                (true, _) => format!("{path} has a value that does not fit its type ({place})"),
                (false, _) => format!("the body is not valid JSON ({place})"),
            })
        })
}

/// The commas outside strings.
fn json_values(body: &[u8]) -> usize {
    let (mut commas, mut in_string, mut escaped) = (0, false, false);
    for &byte in body {
        match byte {
            _ if escaped => escaped = false,
            b'\\' => escaped = true,
            b'"' => in_string = !in_string,
            b',' if !in_string => commas += 1,
            _ => {}
        }
    }
    commas
}

/// Stops counting past the limit. The depth is the schema's, in which no message contains itself.
fn binary_values(descriptor: &MessageDescriptor, mut body: &[u8]) -> Option<usize> {
    let mut values = 0;
    while !body.is_empty() && values <= MAX_VALUES {
        let (number, wire_type) = decode_key(&mut body).ok()?;
        match (
            wire_type,
            descriptor.get_field(number).map(|field| field.kind()),
        ) {
            (WireType::StartGroup, _) => return None,
            (WireType::LengthDelimited, Some(Kind::Message(inner))) => {
                let length = usize::try_from(decode_varint(&mut body).ok()?).ok()?;
                values += binary_values(&inner, body.split_off(..length)?)?;
            }
            _ => skip_field(wire_type, number, &mut body, DecodeContext::default()).ok()?,
        }
        values += 1;
    }
    Some(values)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{Rpc, Wire, rpc, v1};

    fn refusal(codec: Codec, body: impl Into<Bytes>) -> String {
        codec
            .read_request(rpc::StartUploadBatch::METHOD, body.into())
            .unwrap_err()
            .message
    }

    #[test]
    fn json_takes_either_spelling_null_and_fields_from_a_newer_api() {
        let body = r#"{"item_image_id": 7, "canvasUri": null, "granularity": "ANNOTATION_GRANULARITY_LINE", "new": 1}"#;
        let binary = Codec::Json
            .read_request(rpc::SearchAnnotations::METHOD, body.into())
            .unwrap();
        let request = v1::SearchAnnotationsRequest::from_wire(binary).unwrap();
        assert_eq!(
            (request.item_image_id, request.granularity()),
            (7, v1::AnnotationGranularity::Line)
        );
    }

    #[test]
    fn a_decoding_error_gives_the_place_and_quotes_nothing() {
        assert_eq!(
            refusal(Codec::Json, r#"{"files": [{"size": "private"}]}"#),
            "files[0].size has a value that does not fit its type (line 1, column 29)"
        );
        assert_eq!(
            refusal(Codec::Json, r#"{"private": ]"#),
            "the body is not valid JSON (line 1, column 13)"
        );
        assert_eq!(
            refusal(Codec::Json, r#""private""#),
            "the body must be a JSON object"
        );
        assert_eq!(
            refusal(Codec::Binary, "private"),
            "the body is not a binary scribe.v1.StartUploadBatchRequest"
        );
    }

    #[test]
    fn a_flood_of_tiny_values_is_refused_before_it_is_decoded() {
        let json = format!(r#"{{"files": [{}{{}}]}}"#, "{},".repeat(MAX_VALUES + 1));
        assert_eq!(
            refusal(Codec::Json, json),
            "the request has more than 100000 values"
        );
        assert_eq!(
            refusal(Codec::Binary, [0x22, 0].repeat(MAX_VALUES + 1)),
            "the request has more than 100000 values"
        );
        assert_eq!(json_values(br#"{"a": "\",\\", "b": ",,"}"#), 1);
    }
}
