//! `--sample` and `--per`.

use sudoku_sieve::{Cleaning, Input, Sieve, Target};

use crate::scratch::{BAD, Scratch, format_samples, lines, pairs, sample};

/// 3,000 rows. Every tenth has the source `b`, and every hundredth is invalid.
fn table() -> Vec<String> {
    let rows = pairs(3000)
        .into_iter()
        .enumerate()
        .map(|(id, (puzzle, solution))| {
            let puzzle = if id % 100 == 99 { BAD } else { &puzzle };
            let source = if id % 10 == 0 { "b" } else { "a" };
            format!("{id},{puzzle},{solution},{source}")
        });
    ["id,puzzle,solution,source".into()]
        .into_iter()
        .chain(rows)
        .collect()
}

fn ids(rows: Vec<String>) -> Vec<usize> {
    rows.iter().map(|id| id.parse().unwrap()).collect()
}

#[test]
fn a_sample_has_valid_rows_as_they_were_in_their_order_from_all_over() {
    let table = table();
    let scratch = Scratch::with("a.csv", lines(&table));
    let ran = scratch
        .summarise("clean a.csv --sample 600 --rejects r.csv")
        .exits(0);
    let chosen = ids(ran.rows("id"));
    assert!(chosen.len() == 600 && chosen.is_sorted_by(|a, b| a < b));
    assert!(chosen.iter().all(|id| id % 100 != 99));
    assert!(
        ran.out
            .lines()
            .skip(1)
            .eq(chosen.iter().map(|id| &table[id + 1]))
    );
    for third in 0..3 {
        let count = chosen.iter().filter(|&id| id / 1000 == third).count();
        assert!((160..240).contains(&count), "{count}");
    }
    assert_eq!(scratch.counts("valid output_entries"), [2970, 600]);
    assert_eq!(scratch.read("r.csv").lines().count(), 31);
    assert_ne!(
        scratch.run("clean a.csv --sample 600 --seed 1").out,
        ran.out
    );
}

#[test]
fn jobs_pipes_and_files_change_nothing() {
    let table = table();
    let text = lines(&table);
    let sample_of = |sieve: Sieve, inputs: Vec<Input<'_>>| {
        let mut kept = Vec::new();
        sieve
            .clean(inputs, Cleaning::new(&mut kept).sample(700).augment(1))
            .unwrap();
        String::from_utf8(kept).unwrap()
    };
    let whole = || vec![Input::slice("a", text.as_bytes())];
    let expected = sample_of(Sieve::new().threads(1), whole());
    assert_eq!(expected.lines().count(), 1401);
    assert_eq!(
        sample_of(Sieve::new().threads(3).chunk_bytes(500), whole()),
        expected
    );
    assert_eq!(
        sample_of(Sieve::new(), vec![Input::reader("a", text.as_bytes())]),
        expected
    );
    let first = table[..1500].join("\n");
    let second = lines(table[..1].iter().chain(&table[1500..]));
    let halves = [&first, &second].map(|half| Input::slice("a", half.as_bytes()));
    assert_eq!(sample_of(Sieve::new(), halves.into()), expected);
}

#[test]
fn listing_only_the_hopeful_entries_gives_the_same_sample() {
    let mut rng = fastrand::Rng::with_seed(24);
    let spellings: [fn(&str, &str) -> String; 5] = [
        |puzzle, _| format!("{puzzle}\n"),
        |puzzle, solution| format!("{puzzle},{solution}\r\n"),
        |puzzle, solution| format!("{puzzle}\n{solution}\n"),
        |puzzle, _| format!("{{\"puzzle\": \"{puzzle}\"}}\n"),
        |puzzle, _| Vec::from_iter(puzzle.chars().map(String::from)).join(",") + "\n",
    ];
    let pairs = pairs(1500);
    for (spell, odd_in) in spellings
        .into_iter()
        .flat_map(|spell| [(spell, 10), (spell, 700)])
    {
        let mut text = String::new();
        for (puzzle, solution) in &pairs {
            text += &match rng.u32(..3 * odd_in) {
                0 => spell(BAD, solution),
                1 => spell(&puzzle[1..], solution),
                2 => format!("\n# remark\n{}", spell(puzzle, solution)),
                _ => spell(puzzle, solution),
            };
        }
        let (size, seed) = (rng.usize(1..200), rng.u64(..));
        let fast = Sieve::new().threads(2).chunk_bytes(rng.usize(1000..90_000));
        // A check beyond the rules has every entry listed.
        let [fast, plain] = [fast, Sieve::new().clues(1..=81)].map(|sieve| {
            let mut kept = Vec::new();
            let cleaning = Cleaning::new(&mut kept)
                .sample(size)
                .seed(seed)
                .to(Target::Csv);
            let summary = sieve
                .clean([Input::slice("a", text.as_bytes())], cleaning)
                .unwrap();
            assert_eq!(summary.output_entries, Some(size as u64));
            (String::from_utf8(kept).unwrap(), summary.valid)
        });
        assert_eq!(fast, plain);
    }
}

#[test]
fn each_value_gets_its_own_sample_and_too_few_get_a_warning() {
    let scratch = Scratch::with("a.csv", lines(table()));
    let ran = scratch
        .run("clean a.csv --sample 400 --per source")
        .exits(0);
    let ran = ran.says("\"b\" has 300");
    let count = |source| {
        ran.rows("source")
            .iter()
            .filter(|&own| own == source)
            .count()
    };
    assert_eq!([count("a"), count("b")], [400, 300]);

    let ran = scratch
        .run("clean a.csv --sample 5 --per source --columns id,clues")
        .exits(0);
    scratch.write("b.txt", lines(&crate::scratch::proper()[..3]));
    assert_eq!(
        scratch
            .run("clean b.txt --solve --sample 1 --per solution")
            .rows("puzzle")
            .len(),
        3
    );
    assert!(ran.rows("id").len() == 10 && !ran.err.contains("warning"));
    scratch
        .run("clean a.csv --sample 5000")
        .exits(0)
        .says("only 2970 valid");
    scratch
        .run("clean a.csv --sample 5 --per author")
        .exits(2)
        .says("--per: no input has a column");
    scratch
        .run("clean a.csv --sample 5 --per se_level")
        .exits(2)
        .says("add --rate");
    assert_eq!(
        scratch.run("clean a.csv --sample 0").exits(0).out,
        "id,puzzle,solution,source\n"
    );
}

#[test]
fn a_sample_of_everything_is_the_cleaned_file_in_every_format() {
    let scratch = Scratch::new();
    for (name, ..) in format_samples() {
        scratch.write(name, sample(&format!("formats/{name}")));
        let read = |flags: &str| {
            scratch
                .run(&format!("clean {name} {flags} -o kept"))
                .exits(0);
            let converted = scratch
                .run(&format!("clean {name} {flags} --to csv"))
                .exits(0);
            (
                scratch.run("clean kept --columns puzzle,solution,*").out,
                converted.out,
            )
        };
        assert_eq!(read("--sample 9"), read(""), "{name}");
    }
}

#[cfg(all(feature = "parquet", feature = "arrow", feature = "npy"))]
#[test]
fn binary_tables_and_files_of_solutions_give_the_same_sample() {
    let scratch = Scratch::with("a.csv", lines(table()));
    scratch.run("clean a.csv -o valid.csv").exits(0);
    let flags = "--sample 50 --augment 2";
    let columns = "--columns id:int,puzzle,solution,source";
    let expected = scratch.run(&format!("clean valid.csv {flags} {columns}"));
    assert_eq!(
        std::collections::HashSet::<String>::from_iter(expected.rows("id")).len(),
        50
    );
    for ending in ["parquet", "arrow"] {
        scratch
            .run(&format!("clean valid.csv {columns} -o a.{ending}"))
            .exits(0);
        for more in ["", "--columns id,puzzle,solution,source"] {
            scratch
                .run(&format!("clean a.{ending} {flags} {more} -o b.{ending}"))
                .exits(0);
            assert_eq!(
                scratch.run(&format!("clean b.{ending} {columns}")).out,
                expected.out
            );
        }
    }
    scratch
        .run("clean valid.csv -o x.npy --solution-output y.npy")
        .exits(0);
    let outputs = "-o x2.npy --solution-output y2.npy";
    scratch
        .run(&format!(
            "clean x.npy --solution-file y.npy {flags} {outputs}"
        ))
        .exits(0);
    let paired = scratch.run("clean x2.npy --solution-file y2.npy").exits(0);
    assert_eq!(
        paired.rows("puzzle solution"),
        expected.rows("puzzle solution")
    );
}

#[test]
#[cfg(feature = "arrow")]
fn an_arrow_file_without_rows_is_empty_and_not_broken() {
    let scratch = Scratch::with("a.arrow", sample("formats/table.arrow"));
    scratch.run("clean a.arrow --sample 0 -o b.arrow").exits(0);
    scratch.run("check b.arrow").exits(2).says("no entries");
}
