//! Reads with a worker that takes only whole pages.

use std::sync::atomic::Ordering::Relaxed;

use futures::{
    StreamExt,
    stream::{self, BoxStream},
};
use scribe_document::{
    geometry::ImageSpace,
    htr,
    layout::{Layout, Shape},
};
use scribe_domain::Failure;
use scribe_imaging::{Raster, Scan};

use super::{
    Call, CallError, LineOutcome, Tokens,
    matching::lines_at,
    read::{parse, usable},
    request::Request,
};

/// Each is compared with every line that was asked for.
const MOST_LINES: usize = 10_000;

impl<'a> Call<'a> {
    pub async fn whole_page(self, image: &Scan) -> Result<Layout<ImageSpace>, CallError> {
        let page = &image.encode().await;
        let read = |body: &[u8], _: &mut Tokens| {
            Some(parse::<htr::Ocr>(body)?.into_layout(image.size()))
                .filter(|layout| layout.lines().count() <= MOST_LINES)
                .ok_or(Failure::BadAnswer)
        };
        self.run(Request::Page { page }, &read).await
    }

    /// The first line finds out whether the worker reads crops, which give each line exactly its own text.
    pub async fn lines_or_page(
        self,
        image: &'a Raster,
        shapes: &'a [Shape<ImageSpace>],
    ) -> BoxStream<'a, LineOutcome> {
        let Some(first) = shapes.first() else {
            return stream::empty().boxed();
        };
        let only_pages = &self.provider.reads_only_pages;
        if !only_pages.load(Relaxed) {
            let first = self.line(image, first).await;
            if !first.as_ref().is_err_and(|error| error.is_unknown_route()) {
                return stream::iter([(0, first)])
                    .chain(self.each_line(image, shapes, 1))
                    .boxed();
            }
        }
        let read = self.whole_page(&Scan::Decoded(image.clone())).await;
        only_pages.store(
            !read.as_ref().is_err_and(|it| it.is_unknown_route()),
            Relaxed,
        );
        let lines = match read {
            Ok(layout) => lines_at(shapes, &layout)
                .into_iter()
                .map(|line| Ok(usable(line)?))
                .collect(),
            Err(error) => vec![Err(error); shapes.len()],
        };
        stream::iter(lines).enumerate().boxed()
    }
}
