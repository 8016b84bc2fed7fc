//! Shards and the cache, with builds that run at once.

use crate::{library::MANIFEST, studio::Studio};

const CLIPS: &str = "a b c d e f/0 f/1 g";

fn all_at_once(runs: &[(&Studio, String)]) {
    let running = runs
        .iter()
        .zip(0..)
        .map(|((studio, line), index)| studio.start(line, &format!("log{index}")));
    for (index, mut running) in Vec::from_iter(running).into_iter().enumerate() {
        let is_done = running.0.wait().unwrap().success();
        let log = String::from_utf8(runs[index].0.read(&format!("log{index}"))).unwrap();
        assert!(is_done && !log.contains("not in the cache"), "{log}");
    }
}

#[test]
fn shards_at_once_give_the_bytes_of_one_build() {
    let (whole, sharded) = (Studio::library(CLIPS), Studio::library(CLIPS));
    whole.build("--jobs 1");
    let mut shares =
        [1, 2, 3].map(|number| sharded.build(&format!("--dry-run --shard {number}/3")));
    assert_eq!(shares.each_mut().map(|share| share.len()), [3, 2, 2]);
    all_at_once(
        &[1, 2, 3].map(|number| (&sharded, format!("build -q --prune --shard {number}/3"))),
    );
    assert_eq!(sharded.tree("build"), whole.tree("build"));
    sharded.mfv("build --check").ok();
    sharded.mfv("build --shard 9/9").ok().says("0 built, 0 up to date");
    for wrong in ["0/3", "4/3", "1/0", "1"] {
        sharded.mfv(&format!("build --shard {wrong}")).fails(2, "K from 1 to N");
    }
}

#[test]
fn writers_share_a_cache_and_a_damaged_entry_is_made_again() {
    let [first, second, third] = [(); 3].map(|()| Studio::library("a b c"));
    std::fs::create_dir(first.path("cache")).unwrap();
    let option = format!("--cache {}", first.path("cache").display());
    all_at_once(&[&first, &second, &second].map(|studio| (studio, format!("build -q {option}"))));
    let entries = first.tree("cache");
    assert_eq!(entries.len(), 3);
    assert_eq!(third.build(&option), ["a.png cached new", "b.png cached new", "c.png cached new"]);
    assert_eq!(third.tree("build"), first.tree("build"));
    assert_eq!(second.tree("build"), first.tree("build"));

    // It goes by content, whatever the name; and by settings.
    third.write("art/z.png", third.read("art/a.png"));
    assert_eq!(third.build(&option), ["z.png cached new"]);
    third.write("mfv.toml", format!("{MANIFEST}crf = 40"));
    assert_eq!(
        third.build(&format!("{option} --only art/a.mfv")),
        ["a.png built settings-changed"]
    );

    for (index, name) in entries.keys().enumerate() {
        first.edit(&format!("cache/{}", name.display()), |bytes| bytes.truncate(index * 200));
    }
    second.remove("build");
    assert_eq!(second.build(&option), ["a.png built new", "b.png built new", "c.png built new"]);
    assert_eq!(second.tree("build"), first.tree("build"));
    assert!(entries.iter().all(|(name, bytes)| first.tree("cache")[name] == *bytes));
}

#[test]
fn an_entry_under_another_key_is_not_believed() {
    let studio = Studio::library("a b");
    studio.build("--cache cache");
    let entries = Vec::from_iter(studio.tree("cache"));
    for (to, from) in [(0, 1), (1, 0)] {
        studio.write(studio.path("cache").join(&entries[to].0), &entries[from].1);
    }
    studio.remove("build");
    assert_eq!(studio.build("--cache cache"), ["a.png built new", "b.png built new"]);
    assert_eq!(studio.numbers_in("build/art/a.mfv"), [1]);
}

#[test]
fn a_cache_that_cannot_be_written_costs_only_a_warning() {
    let studio = Studio::library("a");
    studio.mfv("build --cache mfv.toml").ok().says("the result is not in the cache");
    assert_eq!(studio.numbers_in("build/art/a.mfv"), [1]);
}
