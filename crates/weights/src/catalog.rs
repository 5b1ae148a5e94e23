//! The models that Scribe can run, with each file pinned to a revision and a digest.

#[derive(Debug, PartialEq)]
pub struct Model {
    /// In contexts, and of its folder.
    pub name: &'static str,
    /// The system context that transcribes with it.
    pub context: &'static str,
    pub source: &'static str,
    pub files: &'static [Pinned],
    /// Those that it can spell, as Tesseract's codes parted by spaces.
    pub languages: &'static [&'static str],
}

#[derive(Debug, PartialEq)]
pub struct Pinned {
    /// In the model's folder.
    pub name: &'static str,
    pub repository: &'static str,
    pub revision: &'static str,
    /// In the repository.
    pub path: &'static str,
    pub bytes: u64,
    pub sha256: &'static str,
    /// Weights from elsewhere may do without it.
    pub optional: bool,
}

pub static MODELS: [&Model; 2] = [&PPOCR, &TROCR];

const LATIN_SCRIPT: &str = "afr aze bos cat ces cym dan deu deu_latf eng enm est eus fin fra frk frm gla gle glg hrv \
    hun ind isl ita ita_old lat lav lit ltz mlt mri msa nld nor oci pol por que ron slk slv spa spa_old sqi srp_latn \
    swa swe fil tur uzb";

const RECOGNISER: Pinned = Pinned {
    name: "rec.onnx",
    repository: "PaddlePaddle/PP-OCRv6_small_rec_onnx",
    revision: "b8f84f0b80c529de40b4fbb3544b84fa7233a513",
    path: "inference.onnx",
    bytes: 21_159_378,
    sha256: "5435fd747c9e0efe15a96d0b378d5bd157e9492ed8fd80edf08f30d02fa24634",
    optional: false,
};

pub static PPOCR: Model = Model {
    name: "ppocr",
    context: "print",
    source: "PP-OCRv6 small, by PaddlePaddle (Apache-2.0)",
    files: &[
        Pinned {
            name: "det.onnx",
            repository: "PaddlePaddle/PP-OCRv6_small_det_onnx",
            revision: "28fe5895c24fd108c19eb3e8479f4ab385fbfc62",
            bytes: 9_880_512,
            sha256: "d73e0058b7a8086bbd57f3d10b8bcd4ff95363f67e06e2762b5e814fe9c9410e",
            ..RECOGNISER
        },
        RECOGNISER,
        Pinned {
            name: "rec.yml",
            path: "inference.yml",
            bytes: 150_579,
            sha256: "ab078671bb49f06228eadccd34f1bb501e157f7a047095ffb943ba81512c77d1",
            optional: true,
            ..RECOGNISER
        },
    ],
    languages: &[LATIN_SCRIPT, "chi_sim chi_tra jpn"],
};

const fn trocr(name: &'static str, bytes: u64, sha256: &'static str) -> Pinned {
    let (repository, revision) = (
        "microsoft/trocr-base-handwritten",
        "eaacaf452b06415df8f10bb6fad3a4c11e609406",
    );
    Pinned {
        name,
        repository,
        revision,
        path: name,
        bytes,
        sha256,
        optional: false,
    }
}

pub static TROCR: Model = Model {
    name: "trocr",
    context: "handwriting",
    source: "TrOCR base handwritten, by Microsoft (MIT)",
    files: &[
        trocr(
            "config.json",
            4165,
            "4c779f24e063c437c3dafd5b2e6c9f59f2fa2bd1dbb4ae6a30153bbbbf19e647",
        ),
        trocr(
            "vocab.json",
            898_822,
            "06b4d46c8e752d410213d9548eb27a54db70fda0319b6271fb8d59dead5e1cab",
        ),
        trocr(
            "model.safetensors",
            1_333_384_464,
            "25a40cddc7e6120140a3d5b9e3dd3878a92ada7b4f312953ab22edc19c2a5acc",
        ),
    ],
    languages: &[LATIN_SCRIPT],
};

impl Model {
    pub fn named(name: &str) -> Option<&'static Self> {
        MODELS.into_iter().find(|model| model.name == name)
    }

    /// The model of this name, or all that the system context of this name needs: PP-OCR finds the lines for each.
    pub fn meant_by(name: &str) -> Option<Vec<&'static Self>> {
        let Some(reader) = MODELS.into_iter().find(|model| model.context == name) else {
            return Self::named(name).map(|model| vec![model]);
        };
        Some(
            MODELS
                .into_iter()
                .filter(|&model| model == &PPOCR || model == reader)
                .collect(),
        )
    }

    pub fn bytes(&self) -> u64 {
        self.files.iter().map(|file| file.bytes).sum()
    }

    pub fn languages(&self) -> impl Iterator<Item = &'static str> {
        self.languages.iter().flat_map(|codes| codes.split(' '))
    }
}

/// "31 MB", "1,365 MB".
pub fn megabytes(bytes: u64) -> String {
    match (bytes + 500_000) / 1_000_000 {
        count @ ..1000 => format!("{count} MB"),
        count => format!("{},{:03} MB", count / 1000, count % 1000),
    }
}
