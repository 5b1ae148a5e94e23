use crate::formats::{
    Provenance::{self, *},
    read,
};

fn of(file: &str) -> Provenance {
    read(file.as_bytes(), 100).unwrap().provenance
}

fn page(metadata: &str) -> Provenance {
    of(&format!(
        r#"<PcGts><Metadata>{metadata}</Metadata><Page imageWidth="9" imageHeight="9"/></PcGts>"#
    ))
}

#[test]
fn the_status_that_transkribus_wrote_counts_whichever_engine_it_names() {
    let statuses = [
        ("NEW", Machine),
        ("IN_PROGRESS", InProgress),
        ("DONE", Done),
        ("FINAL", Checked),
        ("GT", Checked),
        ("?", Unstated),
    ];
    for (status, meant) in statuses {
        assert_eq!(
            page(&format!(
                r#"<Creator>Tesseract</Creator><TranskribusMetadata status="{status}"/>"#
            )),
            meant
        );
    }
}

#[test]
fn text_is_a_machines_only_while_no_editor_can_have_had_it() {
    let changed = |time| {
        format!(
            "<Creator>kraken</Creator><Created>2020-01-01T10:00:01</Created><LastChange>{time}</LastChange>"
        )
    };
    assert_eq!(page(&changed("2020-01-01T10:00:02")), Machine);
    assert_eq!(page(&changed("2020-03-01T10:00:01")), Unstated);
    assert_eq!(
        page(r#"<Creator>OCR-D</Creator><MetadataItem value="ocrd-calamari-recognize"/>"#),
        Machine
    );
    assert_eq!(page("<Creator>escriptorium</Creator>"), Unstated);

    let hocr = |head| {
        of(&format!(
            "<html><head>{head}</head><div class='ocr_page' title='bbox 0 0 9 9'/></html>"
        ))
    };
    assert_eq!(
        hocr("<meta name='ocr-system' content='tesseract 5.3.0'/>"),
        Machine
    );
    assert_eq!(
        [hocr("<meta name='ocr-system' content='Scribe'/>"), hocr("")],
        [Unstated; 2]
    );

    let alto = |software: &[&str], line| {
        let steps: String = software
            .iter()
            .map(|name| format!("<softwareName>{name}</softwareName>"))
            .collect();
        of(&format!(
            r#"<alto><Description>{steps}</Description><Layout><Page WIDTH="9" HEIGHT="9">{line}</Page></Layout></alto>"#
        ))
    };
    assert_eq!(alto(&["CCS docWorks", "ABBYY FineReader"], ""), Machine);
    assert_eq!(alto(&["ABBYY FineReader", "Transkribus"], ""), Unstated);
    assert_eq!(
        alto(
            &["ABBYY FineReader"],
            r#"<TextBlock><TextLine CS="true"/></TextBlock>"#
        ),
        Unstated
    );
}
