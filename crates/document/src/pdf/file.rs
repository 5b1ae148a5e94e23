//! The objects of a file that is handed on as it grows. The library would hold all of it until the end.

use std::io::Write;

use flate2::{Compression, write::ZlibEncoder};
use pdf_writer::{Chunk, Filter, Name, Ref, Str, Stream};
use sha2::{Digest, Sha256};

const HEADER: &[u8] = b"%PDF-1.7\n%\xe2\xe3\xcf\xd3\n";
/// The bytes of an object's kind, place and generation in the cross-reference stream. A table would end at 10 GB.
const FIELDS: [i32; 3] = [1, 8, 2];

pub struct File {
    /// What has not been handed on yet, and how much has.
    pending: Vec<u8>,
    handed_on: u64,
    /// Where each object starts, from the first.
    offsets: Vec<u64>,
    digest: Sha256,
}

impl Default for File {
    fn default() -> Self {
        Self {
            pending: HEADER.to_vec(),
            handed_on: 0,
            offsets: Vec::new(),
            digest: Sha256::new(),
        }
    }
}

impl File {
    pub fn reserve(&mut self) -> Ref {
        self.offsets.push(0);
        Ref::new(self.offsets.len() as i32)
    }

    /// `write` adds that one object to the chunk.
    pub fn set(&mut self, id: Ref, write: impl FnOnce(&mut Chunk, Ref)) {
        let mut chunk = Chunk::new();
        write(&mut chunk, id);
        self.offsets[id.get() as usize - 1] = self.length();
        self.pending.extend_from_slice(chunk.as_bytes());
    }

    pub fn add(&mut self, write: impl FnOnce(&mut Chunk, Ref)) -> Ref {
        let id = self.reserve();
        self.set(id, write);
        id
    }

    pub fn add_packed(&mut self, data: &[u8], describe: impl FnOnce(&mut Stream<'_>)) -> Ref {
        self.digest.update(data);
        self.add(|chunk, id| describe(chunk.stream(id, &packed(data)).filter(Filter::FlateDecode)))
    }

    pub fn take(&mut self) -> Vec<u8> {
        self.handed_on = self.length();
        std::mem::take(&mut self.pending)
    }

    pub fn finish(mut self, catalog: Ref, info: Ref) -> Vec<u8> {
        let start = self.length();
        let mut entries = [&[0; 9][..], &[0xff; 2]].concat();
        for offset in self.offsets.iter().chain([&start]) {
            entries.extend([&[1][..], &offset.to_be_bytes(), &[0; 2]].concat());
        }
        let size = self.offsets.len() as i32 + 2;
        let name = self.digest.clone().chain_update(&entries).finalize();
        self.add_packed(&entries, |stream| {
            stream
                .pair(Name(b"Type"), Name(b"XRef"))
                .pair(Name(b"Size"), size);
            stream
                .pair(Name(b"Root"), catalog)
                .pair(Name(b"Info"), info);
            stream.insert(Name(b"W")).array().items(FIELDS);
            stream
                .insert(Name(b"ID"))
                .array()
                .items([Str(&name[..16]); 2]);
        });
        [
            self.pending,
            format!("startxref\n{start}\n%%EOF\n").into_bytes(),
        ]
        .concat()
    }

    fn length(&self) -> u64 {
        self.handed_on + self.pending.len() as u64
    }
}

fn packed(data: &[u8]) -> Vec<u8> {
    let mut encoder = ZlibEncoder::new(Vec::new(), Compression::default());
    encoder
        .write_all(data)
        .and_then(|()| encoder.finish())
        .expect("memory takes every write")
}
