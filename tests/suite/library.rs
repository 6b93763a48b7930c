//! The library's calls for entries, solutions, ratings, splits and other boards.

use std::ops::ControlFlow;

use sudoku_sieve::{
    Board, BoardSize, BoardSolutions, Cleaning, Difficulty, Entry, Error, Format, Grid, Input,
    InputErrorKind, Level, Match, ParseBoardError, Position, Problem, Shape, Sieve, Summary,
    Symbols, Target, WarningKind, find_copies, rate_all, rate_all_up_to,
};

use crate::scratch::*;

const FOUR: &str = ".2343.1221.3432.";
const FOUR_SOLVED: &str = "1234341221434321";

fn input(text: &str) -> Input<'_> {
    Input::slice("text", text.as_bytes())
}

fn grid(text: &str) -> Grid {
    text.parse().unwrap()
}

fn board(text: &str) -> Board {
    text.parse().unwrap()
}

fn entries(sieve: &Sieve, text: &str) -> Vec<Entry> {
    let mut entries = Vec::new();
    let summary = sieve.visit([input(text)], |entry| {
        entries.push(entry);
        ControlFlow::Continue(())
    });
    assert!(summary.unwrap().complete);
    entries
}

fn summary_of(sieve: &Sieve, text: &str) -> Summary {
    findings(sieve, input(text)).1
}

#[test]
fn visit_hands_over_every_entry_with_its_boards() {
    let text = format!("puzzle,solution\n{GOOD},{SOLVED}\n{BAD},\noops,\n");
    let [valid, broken, malformed] = entries(&Sieve::new(), &text).try_into().unwrap();
    assert_eq!(valid.place.line(), Some(2));
    assert_eq!(valid.grid, Some(grid(GOOD)));
    assert_eq!(valid.solution, Some(grid(SOLVED)));
    assert_eq!(valid.board(), Some(board(GOOD)));
    assert_eq!(valid.finding, None);
    assert_eq!(broken.grid, Some(grid(BAD)));
    assert_eq!(broken.solution, None);
    assert_eq!(broken.finding.unwrap().problem, Problem::RepeatedDigit);
    assert_eq!(malformed.grid, None);
    assert_eq!(malformed.finding.unwrap().puzzle, "oops");
}

#[test]
fn visit_keeps_the_order_and_stops_when_it_is_told() {
    let puzzles = proper();
    let text = lines(&puzzles);
    let mut visited = Vec::new();
    let sieve = Sieve::new().threads(3).chunk_bytes(1000);
    let summary = sieve.visit([input(&text)], |entry| {
        visited.push(entry.grid.unwrap().to_string());
        match visited.len() {
            500 => ControlFlow::Break(()),
            _ => ControlFlow::Continue(()),
        }
    });
    assert_eq!(visited, puzzles[..500]);
    assert!(!summary.unwrap().complete);
}

#[test]
fn the_iterator_gives_what_visit_gives_in_every_format() {
    let sieve = Sieve::new().require(Level::Unique);
    let mut visited = Vec::new();
    let summary = sieve.visit([Input::path("data/formats")], |entry| {
        visited.push(entry);
        ControlFlow::Continue(())
    });
    let mut reader = sieve.entries("data/formats");
    let read = Vec::from_iter(reader.by_ref().flatten());
    assert_eq!(read, visited);
    assert_eq!(reader.summary().unwrap().entries, summary.unwrap().entries);
    for entry in read {
        let is_solved = entry.found_solution.zip(entry.grid);
        let is_solved = is_solved.is_some_and(|(found, puzzle)| found.solves(&puzzle));
        assert_eq!(is_solved, entry.finding.is_none(), "{entry:?}");
    }
}

#[test]
fn the_iterator_ends_with_an_error_for_what_it_could_not_read() {
    let scratch = Scratch::with("in/a.json", format!("[\"{GOOD}\", {{"));
    scratch.write("in/b.txt", GOOD);
    let mut reader = Sieve::new().entries(scratch.path("in"));
    let mut results = Vec::from_iter(&mut reader);
    let error = results.pop().unwrap().unwrap_err();
    assert!(error.to_string().contains("a.json"), "{error}");
    let last = results.pop().unwrap().unwrap();
    assert!(last.place.file().ends_with("b.txt"));
    assert!(reader.next().is_none() && !reader.summary().unwrap().complete);

    let mut refused = Sieve::new().max_rating(12.0).entries("data/puzzles.txt");
    assert!(matches!(refused.next(), Some(Err(Error::Usage(_)))));
}

#[test]
fn an_entry_has_the_values_of_its_own_row() {
    let table = format!("id,puzzle,by\n7,{GOOD},\"Ann, Bo\"\n8,oops,\n9,{BAD},Zoë\n");
    let records = format!(
        "{{\"id\": 7, \"puzzle\": \"{GOOD}\", \"by\": \"Ann, Bo\"}}\n\
         {{\"id\": 8, \"puzzle\": \"oops\"}}\n\
         {{\"id\": 9, \"puzzle\": \"{BAD}\", \"by\": \"Zo\\u00eb\"}}\n"
    );
    for text in [table, records] {
        let [first, second, third] = entries(&Sieve::new(), &text).try_into().unwrap();
        let values = Vec::from_iter(first.columns.iter());
        assert_eq!(values, [("id", "7"), ("puzzle", GOOD), ("by", "Ann, Bo")]);
        assert_eq!(second.columns.get("id"), Some("8"));
        assert_eq!(second.columns.get("by"), None);
        assert_eq!(third.columns.get("by"), Some("Zoë"));
    }
}

#[test]
fn the_text_beside_a_puzzle_is_its_note() {
    let rows = crate::spell::rows(GOOD, "");
    for text in [format!("{GOOD} # easy\n"), format!("# easy\n{rows}\n")] {
        let [entry] = entries(&Sieve::new(), &text).try_into().unwrap();
        assert_eq!(entry.columns.get("note"), Some("easy"), "{text}");
    }
}

#[test]
fn a_found_solution_is_not_taken_for_a_given_one() {
    let unique = Sieve::new().require(Level::Unique);
    let [entry] = entries(&unique, GOOD).try_into().unwrap();
    assert_eq!(entry.solution, None);
    assert_eq!(entry.found_solution, Some(grid(SOLVED)));
    assert_eq!(entries(&Sieve::new(), GOOD)[0].found_solution, None);

    let [small] = entries(&unique.board(BoardSize::Any), FOUR)
        .try_into()
        .unwrap();
    assert_eq!(small.board_solution(), None);
    assert_eq!(small.found_board_solution(), Some(board(FOUR_SOLVED)));
}

#[test]
fn settings_apply_to_a_reference_in_any_order() {
    let other = &proper()[0];
    let table = format!("puzzle,second\n{other},{GOOD}\n");
    let against = |sieve: Sieve| sieve.against([input(&table)], Match::Exact).unwrap();
    let tested = format!("second\n{GOOD}\n");
    let overlaps = |sieve: &Sieve| summary_of(sieve, &tested).invalid;

    let of_first_column = against(Sieve::new());
    assert_eq!(overlaps(&of_first_column), 0);
    assert_eq!(overlaps(&against(Sieve::new().puzzle_column("second"))), 1);
    assert_eq!(
        overlaps(&of_first_column.clone().puzzle_column("second")),
        1
    );
    assert_eq!(overlaps(&of_first_column), 0);
}

#[test]
fn errors_name_settings_and_not_flags() {
    let table = format!("a,b\n{GOOD},{}\n", proper()[0]);
    let cause = &summary_of(&Sieve::new(), &table).errors[0].cause;
    assert!(cause.ends_with("`Sieve::puzzle_column`"), "{cause}");
}

#[test]
fn copies_in_a_slice_are_those_with_one_minlex_form() {
    let mut disguised = Vec::new();
    let cleaning = Cleaning::new(&mut disguised).augment(2);
    let text = lines(
        proper()
            .iter()
            .take(100)
            .map(String::as_str)
            .chain([SOLVED]),
    );
    Sieve::new().clean([input(&text)], cleaning).unwrap();
    let mut grids = Vec::from_iter(str::from_utf8(&disguised).unwrap().lines().map(grid));
    grids.extend([grid(BAD); 5]);
    fastrand::Rng::with_seed(1).shuffle(&mut grids);

    let forms = Vec::from_iter(grids.iter().map(Grid::minlex));
    let original_of = |index: usize| {
        let form = forms[index]?;
        forms[..index].iter().position(|&other| other == Some(form))
    };
    let expected = Vec::from_iter((0..grids.len()).map(original_of));
    assert_eq!(expected.iter().flatten().count(), 202);
    assert_eq!(find_copies(&grids), expected);
    assert_eq!(find_copies(&[]), []);
}

#[test]
fn full_ratings_of_a_slice_are_those_of_each_puzzle() {
    let mut grids = Vec::from_iter(proper().iter().take(40).map(|text| grid(text)));
    grids.insert(3, grid(BAD));
    let each = Vec::from_iter(grids.iter().map(|grid| grid.rate_up_to(7.5)));
    assert_eq!(rate_all_up_to(&grids, 7.5), each);
}

#[test]
fn only_a_valid_full_grid_that_keeps_the_clues_solves_a_puzzle() {
    assert!(grid(SOLVED).solves(&grid(GOOD)));
    assert!(!grid(SOLVED).solves(&grid(BAD)));
    assert!(!grid(GOOD).solves(&grid(GOOD)));
    assert!(!grid(&SOLVED.replacen('4', "6", 1)).solves(&grid(GOOD)));
}

#[test]
fn warnings_and_errors_have_a_kind_and_a_line() {
    let commented = format!("{GOOD}\n# {BAD}\n");
    let summary = summary_of(&Sieve::new(), &commented);
    let warning = &summary.warnings[0];
    assert!(summary.all_valid());
    assert_eq!(summary.unchecked, 1);
    assert_eq!(warning.kind, WarningKind::Stray);
    assert_eq!(warning.file, "text");
    assert_eq!(warning.line, Some(2));
    assert!(warning.to_string().starts_with("text: line 2: "));

    let loose = format!("{GOOD}\n{GOOD} {BAD}\n");
    for (sieve, text, kind) in [
        (Sieve::new().strict(true), commented, InputErrorKind::Strict),
        (Sieve::new(), loose, InputErrorKind::Stray),
    ] {
        let summary = summary_of(&sieve, &text);
        let error = &summary.errors[0];
        assert!(!summary.all_valid());
        assert_eq!(error.kind, kind);
        assert_eq!(error.line, Some(2));
        assert!(error.to_string().starts_with("text: line 2: "));
    }
}

#[test]
fn solutions_can_be_required_and_come_from_another_file() {
    let sieve = Sieve::new().require_solutions(true);
    let text = lines([GOOD, &proper()[0]]);
    assert_eq!(summary_of(&sieve, &text).problems[&Problem::BadSolution], 2);

    let scratch = Scratch::with("solutions.txt", lines([SOLVED, SOLVED]));
    let sieve = sieve.solution_file(scratch.path("solutions.txt"));
    let mut puzzles = Vec::new();
    let mut solutions = Vec::new();
    let cleaning = Cleaning::new(&mut puzzles).solution_output(&mut solutions);
    sieve.clean([input(&text)], cleaning).unwrap();
    assert_eq!(puzzles, lines([GOOD]).as_bytes());
    assert_eq!(solutions, lines([SOLVED]).as_bytes());
}

#[test]
fn only_a_proper_puzzle_has_a_rating() {
    let rating = grid(GOOD).rate().unwrap();
    assert_eq!(rating.value(), Some(1.2));
    assert_eq!(rating.level(), Difficulty::Easy);
    assert_eq!(rating.technique(), "hidden_single_in_box");
    let grids = [GOOD, BAD, &".".repeat(81)].map(grid);
    assert_eq!(rate_all(&grids), [Some(rating), None, None]);
}

#[test]
fn a_sieve_rates_counts_and_bounds() {
    let rating = grid(GOOD).rate().unwrap();
    let text = lines([GOOD, GOOD, BAD]);
    let sieve = Sieve::new().rate(true);
    let found = sieve.find(input(&text), Position::Entry(2)).unwrap();
    assert_eq!(found.unwrap().rating, Some(rating));
    let stats = sieve.stats([input(&text)]).unwrap();
    assert_eq!(stats.ratings[&rating], 2);
    assert_eq!(stats.levels[&Difficulty::Easy], 2);

    assert_eq!(summary_of(&Sieve::new().max_rating(1.2), &text).valid, 2);
    let too_easy = summary_of(&Sieve::new().min_rating(1.3), &text);
    assert_eq!(too_easy.problems[&Problem::Rating], 2);
}

#[test]
fn a_cleaning_solves_and_chooses_its_columns() {
    let mut kept = Vec::new();
    let cleaning = Cleaning::new(&mut kept)
        .solve(true)
        .columns(["solution", "clues"])
        .to(Target::Jsonl);
    let summary = Sieve::new().clean([input(GOOD)], cleaning).unwrap();
    assert_eq!(summary.written, Some(Format::Jsonl));
    assert_eq!(
        serde_json::from_slice::<serde_json::Value>(&kept).unwrap(),
        serde_json::json!({"solution": SOLVED, "clues": 30})
    );
}

#[test]
fn matching_by_solution_names_the_original() {
    let relative = with_extra_clue(GOOD);
    let sieve = Sieve::new()
        .against([input(GOOD)], Match::Solution)
        .unwrap();
    let (found, summary) = findings(&sieve, input(&relative));
    assert_eq!(found[0].problem, Problem::Overlap);
    assert_eq!(summary.against[0].entries, 1);

    let sieve = Sieve::new().duplicates(Match::Solution);
    let (found, _) = findings(&sieve, input(&lines([GOOD, &relative])));
    assert_eq!(found[0].problem, Problem::SameSolution);
    assert_eq!(found[0].original.as_ref().unwrap().line(), Some(1));
}

#[test]
fn a_split_is_the_same_as_the_commands() {
    let text = lines(&proper()[..100]);
    let mut train = Vec::new();
    let mut test = Vec::new();
    let split = Cleaning::split(vec![(&mut train, 3.0), (&mut test, 1.0)], 5);
    let summary = Sieve::new().clean([input(&text)], split).unwrap();

    let scratch = Scratch::with("a.txt", &text);
    scratch
        .run("split a.txt --into train=3 --into test=1 --seed 5")
        .exits(0);
    assert_eq!(train, scratch.read("train").as_bytes());
    assert_eq!(test, scratch.read("test").as_bytes());
    let tested = scratch.read("test").lines().count() as u64;
    assert_eq!(summary.parts, [100 - tested, tested]);
}

#[test]
fn a_board_is_parsed_checked_and_solved() {
    let puzzle = board(FOUR);
    assert_eq!(Some(puzzle.shape()), Shape::new(2, 2));
    assert_eq!(puzzle.clues(), 12);
    assert_eq!(puzzle.values()[..4], [0, 2, 3, 4]);
    assert_eq!(puzzle.to_string(), FOUR);
    assert_eq!(puzzle.to_grid(), None);
    assert_eq!(board(GOOD).to_grid(), Some(grid(GOOD)));
    assert!(board(FOUR_SOLVED).solves(&puzzle));
    assert_eq!(
        puzzle.solve().unwrap(),
        BoardSolutions::Unique(board(FOUR_SOLVED))
    );

    let broken = board(&FOUR.replacen('.', "2", 1));
    assert!(!broken.is_valid());
    assert_eq!(broken.solve().unwrap(), BoardSolutions::None);
    assert_eq!("123".parse::<Board>(), Err(ParseBoardError::Length(3)));
    assert_eq!(Board::from_values(puzzle.shape(), vec![5; 16]), None);
}

#[test]
fn a_sieve_takes_a_size_boxes_and_symbols() {
    let tall = Shape::new(3, 2).unwrap();
    let sieve = Sieve::new()
        .board(BoardSize::Any)
        .boxes(tall)
        .symbols(Symbols::Letters);
    let text = format!("{:.<36}\n", "A............A");
    let [entry] = entries(&sieve, &text).try_into().unwrap();
    assert_eq!(entry.grid, None);
    assert_eq!(entry.board().unwrap().shape(), tall);
    let finding = entry.finding.unwrap();
    let cells = Vec::from_iter(finding.cells.iter().map(ToString::to_string));
    assert_eq!(cells, ["r1c1", "r3c2"]);
    assert_eq!(finding.puzzle, text.trim().replace('A', "1"));

    assert_eq!(summary_of(&Sieve::new(), FOUR).other_boards["4x4"], 1);
}

#[test]
fn settings_that_cannot_work_are_usage_errors() {
    let any_size = Sieve::new().board(BoardSize::Any);
    for sieve in [
        Sieve::new().max_rating(12.0),
        any_size.clone().rate(true),
        any_size.duplicates(Match::Equivalent),
    ] {
        let result = sieve.check([input(GOOD)], |_| {});
        assert!(matches!(result, Err(Error::Usage(_))), "{sieve:?}");
    }
    let mut kept = Vec::new();
    let misnamed = Cleaning::new(&mut kept)
        .to(Target::Json)
        .named(["kept.csv"]);
    let result = Sieve::new().clean([input(GOOD)], misnamed);
    assert!(matches!(result, Err(Error::Usage(_))));
    assert_eq!(kept, b"");
}

#[cfg(unix)]
#[test]
fn a_reference_that_is_a_stream_is_not_read_a_second_time() {
    let sieve = Sieve::new()
        .against([Input::path("/dev/null")], Match::Exact)
        .unwrap();
    let run = || sieve.check([input(GOOD)], |_| {}).unwrap_err().to_string();
    assert!(run().contains("empty"));
    assert!(run().contains("only once"));
}
