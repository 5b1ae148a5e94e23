//! Holds docs/administrator/settings.md to the code.

use std::collections::{BTreeMap, BTreeSet};

use super::*;

const ANY_NAME: &str = "NAME";

/// Each key in the page's tables, with its default where that is one literal value.
fn documented() -> BTreeMap<String, Option<&'static str>> {
    let literal = |cell: &'static str| {
        cell.trim()
            .strip_prefix('`')?
            .strip_suffix('`')
            .filter(|it| !it.contains('`'))
    };
    let rows = include_str!("../../docs/administrator/settings.md")
        .lines()
        .filter_map(|line| {
            let mut cells = line.strip_prefix('|')?.split('|');
            Some((literal(cells.next()?)?.to_owned(), literal(cells.next()?)))
        });
    rows.filter(|(key, _)| !key.starts_with("SCRIBE_"))
        .collect()
}

fn with(key: &str, value: &str) -> Result<Settings, ConfigError> {
    defaults()?
        .set_override(key, value)?
        .build()?
        .try_deserialize()
}

/// Asked for a key that it lacks, a section names the ones that it has.
fn keys(path: &str) -> Vec<String> {
    let below = |key: &str| {
        if path.is_empty() {
            key.to_owned()
        } else {
            format!("{path}.{key}")
        }
    };
    let refusal = with(&below("unknown"), "?")
        .err()
        .map(|error| error.to_string())
        .unwrap_or_default();
    match refusal.split_once("unknown field `unknown`, expected ") {
        Some((_, known)) => {
            let known = known.split(" for key").next().unwrap();
            known
                .split('`')
                .skip(1)
                .step_by(2)
                .flat_map(|key| keys(&below(key)))
                .collect()
        }
        None if refusal.contains(r#"string "?", expected struct"#) => keys(&below(ANY_NAME)),
        None => vec![path.to_owned()],
    }
}

#[test]
fn every_key_is_documented_and_no_other() {
    let (real, documented): (BTreeSet<_>, _) = (
        keys("").into_iter().collect(),
        documented().into_keys().collect(),
    );
    assert_eq!(
        real.symmetric_difference(&documented).collect::<Vec<_>>(),
        [""; 0]
    );
}

#[test]
fn a_documented_default_changes_nothing() {
    let effect = |settings: Settings| {
        let Settings {
            server,
            database,
            quota,
            auth,
            http,
            fetch,
            images,
            worker,
            reading,
            traces,
            ..
        } = &settings;
        let (limits, pool) = (
            images.limits(),
            (database.max_connections, database.connect_timeout),
        );
        let plain = (
            server.drain_timeout,
            server.max_calls,
            pool,
            limits.max_pixels,
            limits.timeout,
            worker.embedded,
        );
        format!(
            "{:?}",
            (
                settings.listen_address(),
                settings.for_actors(),
                quota,
                auth,
                http,
                fetch,
                reading,
                traces,
                plain
            )
        )
    };
    let mut compared = 0;
    for (key, default) in documented() {
        match default.map(|value| with(&key, value)) {
            Some(Ok(settings)) => {
                assert_eq!(effect(settings), effect(Settings::default()), "{key}")
            }
            // Its section is absent by default.
            Some(Err(error)) => assert!(error.to_string().contains("missing"), "{key}: {error}"),
            None => continue,
        }
        compared += 1;
    }
    assert!(compared > 50);
}
