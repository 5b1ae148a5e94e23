use scribe_document::sheet;
use scribe_proto::v1 as pb;
use scribe_store::activity;

use crate::rpc::{ApiError, Call, Reply, fields::or_default};

const DEFAULT_WEEKS: u32 = 12;
const HEADER: [&str; 6] = [
    "week",
    "name",
    "pages edited",
    "lines edited",
    "pages handed in",
    "pages approved",
];

pub async fn get(call: Call, request: pb::GetActivityRequest) -> Reply<pb::GetActivityResponse> {
    let items = call.selected(request.selection).await?;
    let weeks = or_default(request.weeks, DEFAULT_WEEKS);
    let rows = activity::by_week(
        call.app.store.pool(),
        call.workspace(),
        &items,
        weeks as i32,
    )
    .await?;
    let rows = Vec::from_iter(rows.into_iter().map(|row| pb::Activity {
        week: row.week,
        user_id: row.user.into(),
        name: row.name,
        pages_edited: row.pages_edited as u32,
        lines_edited: row.lines_edited as u32,
        pages_handed_in: row.pages_handed_in as u32,
        pages_approved: row.pages_approved as u32,
    }));
    let cells = rows.iter().map(|row| {
        let counts = [
            row.pages_edited,
            row.lines_edited,
            row.pages_handed_in,
            row.pages_approved,
        ];
        [row.week.clone(), row.name.clone()]
            .into_iter()
            .chain(counts.map(|count| count.to_string()))
    });
    let csv = sheet::table(HEADER, cells).map_err(|_| ApiError::internal())?;
    Ok(pb::GetActivityResponse {
        rows,
        csv: csv.into(),
    })
}
