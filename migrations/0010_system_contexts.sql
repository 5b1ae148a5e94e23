-- Which system context is the default depends on the weights that are installed, so the server says, not this table.
UPDATE contexts SET is_default = false WHERE workspace_id IS NULL;

INSERT INTO contexts (name, description, is_default, models) VALUES (
    'print',
    'PP-OCR finds the lines, orders them by column and reads them. For print and typescript.',
    false,
    '{"segmentation_model": "ppocr", "transcription_provider": "scribe", "transcription_model": "ppocr",
      "temperature": null, "system_prompt": "", "document_type": "generic", "languages": []}'
), (
    'handwriting',
    'PP-OCR finds the lines, and TrOCR reads them. For a first draft of English handwriting.',
    false,
    '{"segmentation_model": "ppocr", "transcription_provider": "scribe", "transcription_model": "trocr",
      "temperature": null, "system_prompt": "", "document_type": "generic", "languages": []}'
);
