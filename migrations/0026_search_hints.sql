-- JSON: what a search knows of the line beside its text. Null for most.
ALTER TABLE page_lines ADD hints text;

-- The indexer makes the rows of such a page again before it files it. A change to what is filed sets both flags.
ALTER TABLE pages ADD lines_outdated boolean NOT NULL DEFAULT false;
UPDATE pages SET indexed = false, lines_outdated = true;
