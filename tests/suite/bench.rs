//! `bench`: its rows, its JSON and its chart.

use crate::scratch::*;

#[test]
fn bench_measures_each_workload_on_each_thread_count_and_source() {
    let scratch = Scratch::with("a.txt", proper().join("\n"));
    for input in ["--size 40K", "a.txt"] {
        let ran = scratch
            .run(&format!("bench {input} -j 1,3 --seconds 0.01 --json"))
            .exits(0);
        let results: serde_json::Value = serde_json::from_str(&ran.out).unwrap();
        let rows = results["results"].as_array().unwrap();
        assert!(
            rows.iter()
                .all(|row| row["entries_per_second"].as_f64().unwrap() > 0.0)
        );
        for (workload, threads, source) in [
            ("rules", 1, "memory"),
            ("rules", 3, "mapped"),
            ("unique", 3, "memory"),
        ] {
            assert!(rows.iter().any(|r| r["workload"] == workload
                && r["threads"] == threads
                && r["source"] == source));
        }
        assert!(rows.iter().any(|row| row["kernel"] == "hash_sets"));
    }
}

#[cfg(feature = "plot")]
#[test]
fn bench_plots_the_ideal_and_the_limit() {
    let scratch = Scratch::new();
    scratch
        .run("bench --size 40K --seconds 0.01 --require rules --plot a.svg")
        .exits(0)
        .prints("speed-up");
    assert!(
        ["<svg", "ideal scaling", "limit: counting lines"]
            .iter()
            .all(|text| scratch.read("a.svg").contains(text))
    );
}

#[test]
fn bench_measures_its_baseline_and_says_what_it_ran_on() {
    let scratch = Scratch::with("a.txt", proper().join("\n"));
    let ran = scratch.run("bench a.txt -j 2 --require rules --seconds 0.01 --json");
    let found: serde_json::Value = serde_json::from_str(&ran.exits(0).out).unwrap();
    assert_eq!(found["version"], env!("CARGO_PKG_VERSION"));
    assert_eq!(found["machine"]["os"], std::env::consts::OS);
    assert_eq!(found["input"]["path"], "a.txt");
    assert!(found["date"].as_str().unwrap().ends_with('Z'));
    assert_eq!(found["results"][0]["threads"], 1);
    assert_eq!(found["results"][0]["speedup"], 1.0);
}

#[cfg(all(unix, feature = "plot"))]
#[test]
fn the_chart_names_its_puzzles_as_text() {
    let scratch = Scratch::with("<b>&.txt", proper().join("\n"));
    scratch
        .run("bench <b>&.txt --seconds 0.01 --require rules --plot a.svg")
        .exits(0);
    assert!(scratch.read("a.svg").contains("on &lt;b&gt;&amp;.txt"));
}
