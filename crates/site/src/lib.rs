//! The HTML of the public site. Nothing here does I/O, and all that it is given is public.
//!
//! The templates escape whatever is put into them. Every page can be read without JavaScript; its styles and its script
//! are in `web/src/site`.

mod citation;
mod item;
mod listing;
mod marks;
mod metadata;
mod page;
mod record;
mod scan;
mod search;
mod shell;
mod sitemap;
mod wording;

pub use item::ItemView;
pub use listing::{Card, CollectionEntry, Listing};
pub use marks::Found;
pub use page::{PageView, Publication};
pub use record::Record;
pub use scan::line_window;
pub use search::{Choices, Hit, Outcome, SearchForm, SearchView};
pub use shell::{Paging, Shell, failure};
pub use sitemap::{robots, sitemap, sitemap_index};
