//! Gathers changes to a page, and makes them all in one pass.

use foldhash::HashMap;
use scribe_domain::limits::MAX_ANNOTATIONS;

use super::{AnnotationKey, Page, PageError, annotation::Item};

pub struct Rewrite<'a> {
    page: &'a Page,
    replacements: HashMap<AnnotationKey, Vec<Item>>,
    added: usize,
}

impl<'a> Rewrite<'a> {
    pub fn of(page: &'a Page) -> Self {
        Self {
            page,
            replacements: HashMap::default(),
            added: 0,
        }
    }

    /// Puts `items` where an annotation stands. Fails as soon as no page could hold them, to bound the work.
    pub fn replace(&mut self, key: AnnotationKey, items: Vec<Item>) -> Result<(), PageError> {
        self.added += items.len();
        self.replacements.insert(key, items);
        let limit = self.page.canvas.site().max_annotations;
        if self.added > 4 * MAX_ANNOTATIONS {
            Err(PageError::TooManyAnnotations { limit })
        } else {
            Ok(())
        }
    }

    /// Puts `items` where a line stands, and removes its words.
    pub fn replace_line(
        &mut self,
        key: AnnotationKey,
        items: impl IntoIterator<Item = Item>,
    ) -> Result<(), PageError> {
        self.replacements.extend(
            self.page
                .words(key)
                .iter()
                .map(|word| (word.key, Vec::new())),
        );
        self.replace(key, items.into_iter().collect())
    }

    /// The page with the changes made, whatever its size.
    pub fn unchecked(self) -> Page {
        if self.replacements.is_empty() {
            return self.page.clone();
        }
        let replaced = |item: &'a Item| {
            self.replacements
                .get(&item.key)
                .map_or(std::slice::from_ref(item), Vec::as_slice)
        };
        self.page
            .with_items(self.page.items.iter().flat_map(replaced).cloned())
    }

    pub fn finish(self) -> Result<Page, PageError> {
        let room = self.page.room();
        let page = self.unchecked().arranged();
        page.check(room).map(|()| page)
    }
}
