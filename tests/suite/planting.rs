//! Plants one more board in a valid file, and demands that the run accounts for it. The `trust`
//! tests and the fuzz target of that name share this.

use std::fmt;
use std::sync::LazyLock;

use sudoku_sieve::{Generator, Input, Sieve, Summary, WarningKind};

use crate::spell;

/// Enough for the last of them to lie well past the sample that decides a file's layout.
pub const MOST_ENTRIES: usize = 3000;

/// A kind of file, and the spots in it where a board can stand. Its texts have placeholders:
///
/// | Mark | Stands for |
/// |---|---|
/// | `$P`, `$G` | A puzzle: in a row, or as nine rows. |
/// | `$S` | Its solution. |
/// | `$B` | The planted board. |
/// | `$C` | The same, with `# ` before every line but the first. |
/// | `$J` | The same, as a JSON value. |
pub struct Host {
    name: &'static str,
    head: &'static str,
    entry: &'static str,
    between: &'static str,
    tail: &'static str,
    pub spots: &'static [Spot],
}

/// A text that takes the place of one entry.
#[derive(Clone, Copy, Debug)]
pub enum Spot {
    Loose(&'static str),
    /// Past the end of a row. If that makes the whole row an invalid entry, the board is part of it.
    Excess(&'static str),
    Comment(&'static str),
}

use Spot::{Comment, Excess, Loose};

pub const HOSTS: [Host; 14] = [
    Host {
        name: "bare.txt",
        head: "",
        entry: "$P",
        between: "\n",
        tail: "\n",
        spots: &[
            Loose("$B"),
            Loose("$P $B"),
            Loose("$P,$B"),
            Loose("$P\t$S\t$B"),
            Loose("$B;$P"),
            Loose("Another one: $B"),
            Loose("puzzle: $P solution: $B"),
            Comment("# $C"),
            Comment("$P\n# was $C"),
        ],
    },
    Host {
        name: "rated.txt",
        head: "Rated puzzles\n",
        entry: "p1 $P ED=1.5/1.2/1.2",
        between: "\r\n",
        tail: "\r\n",
        spots: &[
            Loose("p2 $B ED=2.0/1.2/1.2"),
            Loose("p2 $P ED=2.0/1.2/1.2 from $B"),
            Comment("p2 $P ED=2.0/1.2/1.2 # from $C"),
        ],
    },
    Host {
        name: "alternating.txt",
        head: "",
        entry: "$P\n$S",
        between: "\n",
        tail: "\n",
        spots: &[Loose("$B"), Loose("$P\n$B"), Loose("$P\n$S next $B")],
    },
    Host {
        name: "named.csv",
        head: "id,puzzle,solution,remark\n",
        entry: "a,$P,$S,fine",
        between: "\n",
        tail: "\n",
        spots: &[
            Loose("a,\"$B\",,fine"),
            Loose("a,$P,\"$B\",fine"),
            Excess("a,$P,$S,fine,\"$B\""),
            Loose("$B"),
            Loose("a,$P,$S,\"$B\""),
            Loose("\"$B\",$P,$S,fine"),
            Comment("# $C"),
        ],
    },
    Host {
        name: "unknown-names.tsv",
        head: "first\tsecond\n",
        entry: "$P\tfine",
        between: "\n",
        tail: "\n",
        spots: &[Loose("$P\t\"$B\""), Loose("\"$B\"\tfine")],
    },
    Host {
        name: "headless.csv",
        head: "",
        entry: "a,$P,$S,fine",
        between: "\n",
        tail: "\n",
        spots: &[
            Loose("a,$P,$S,\"$B\""),
            Loose("\"$B\",$P,$S,fine"),
            Excess("a,$P,$S,fine,\"$B\""),
        ],
    },
    Host {
        name: "labelled-grids.txt",
        head: "",
        entry: "Grid A\n$G",
        between: "\n",
        tail: "\n",
        spots: &[
            Loose("Grid B\n$B"),
            Loose("Grid B, after $B\n$G"),
            Loose("Grid B\n$G\nSolution:\n$B"),
            Loose("Grid B\n$G from $B"),
            Comment("# $C\nGrid B\n$G"),
        ],
    },
    Host {
        name: "bare-grids.txt",
        head: "",
        entry: "$G",
        between: "\n\n",
        tail: "\n",
        spots: &[Loose("$B"), Loose("$G\n$B"), Comment("# $C")],
    },
    Host {
        name: "strings.json",
        head: "[\n",
        entry: "\"$P\"",
        between: ",\n",
        tail: "\n]\n",
        spots: &[
            Loose("$J"),
            Loose("[$J]"),
            Loose("{\"other\": $J}"),
            Loose("[\"$P\", $J]"),
        ],
    },
    Host {
        name: "records.json",
        head: "{\"name\": \"bank\", \"puzzles\": [\n",
        entry: "{\"puzzle\": \"$P\", \"solution\": \"$S\"}",
        between: ",\n",
        tail: "\n]}\n",
        spots: &[
            Loose("{\"puzzle\": $J}"),
            Loose("{\"other\": $J}"),
            Loose("{\"puzzle\": \"$P\", \"solution\": $J}"),
            Loose("{\"puzzle\": \"$P\", \"solution\": \"$S\", \"bonus\": [$J, \"none\"]}"),
            Loose("{\"puzzle\": \"$P\"}], \"bonus\": [$J, {\"puzzle\": \"$P\"}"),
            Loose("{\"puzzle\": \"$P\", \"solution\": \"$S\", \"guess\": $J}"),
        ],
    },
    Host {
        name: "map.json",
        head: "{\n",
        entry: "\"a\": \"$P\"",
        between: ",\n",
        tail: "\n}\n",
        spots: &[Loose("\"b\": $J"), Loose("\"b\": {\"c\": [$J]}")],
    },
    Host {
        name: "named.jsonl",
        head: "",
        entry: "{\"puzzle\": \"$P\", \"solution\": \"$S\"}",
        between: "\n",
        tail: "\n",
        spots: &[
            Loose("{\"puzzle\": $J}"),
            Loose("{\"other\": $J}"),
            Loose("{\"puzzle\": \"$P\", \"solution\": $J}"),
            Excess("{\"puzzle\": \"$P\", \"solution\": \"$S\"} $J"),
            Loose("$B"),
            Loose("{\"puzzle\": \"$P\", \"solution\": \"$S\", \"guess\": $J}"),
            Comment("# $C"),
        ],
    },
    Host {
        name: "unknown-names.jsonl",
        head: "",
        entry: "{\"first\": \"$P\"}",
        between: "\n",
        tail: "\n",
        spots: &[
            Loose("{\"first\": \"$P\", \"second\": $J}"),
            Loose("{\"first\": \"$P\", \"more\": {\"deep\": $J}}"),
        ],
    },
    Host {
        name: "games.xml",
        head: "<?xml version=\"1.0\"?>\n<opensudoku>\n",
        entry: "<game data=\"$P\"/>",
        between: "\n",
        tail: "\n</opensudoku>\n",
        spots: &[
            Loose("<game data=\"$B\"/>"),
            Loose("<other cells=\"$B\"/>"),
            Loose("<description>$B</description>"),
            Loose("<game data=\"$P\">$B</game>"),
            Loose("<![CDATA[$B]]>"),
            Comment("<!-- $B -->"),
        ],
    },
];

#[derive(Clone, Copy, Debug)]
pub enum Spelling {
    Dots,
    Zeros,
    Spaced,
    List,
    NestedList,
    Rows,
    SpacedRows,
    Words,
    Threes,
}

pub const SPELLINGS: [Spelling; 9] = [
    Spelling::Dots,
    Spelling::Zeros,
    Spelling::Spaced,
    Spelling::List,
    Spelling::NestedList,
    Spelling::Rows,
    Spelling::SpacedRows,
    Spelling::Words,
    Spelling::Threes,
];

impl Spelling {
    fn text(self, board: &str) -> String {
        match self {
            Self::Dots => board.to_owned(),
            Self::Zeros => spell::numbers(board, ""),
            Self::Spaced => spell::apart(board, " "),
            Self::List => spell::list(board),
            Self::NestedList => spell::nested(board),
            Self::Rows => spell::rows(board, ""),
            Self::SpacedRows => spell::rows(board, " "),
            Self::Words => spell::rows(board, "").replace('\n', " "),
            Self::Threes => Vec::from_iter((0..27).map(|group| &board[3 * group..][..3])).join(" "),
        }
    }

    fn json(self, board: &str) -> String {
        match self {
            Self::List | Self::NestedList => self.text(board),
            _ => format!("{:?}", self.text(board)),
        }
    }
}

/// One file with one planted board.
pub struct Case {
    pub host: &'static Host,
    pub spot: Spot,
    pub spelling: Spelling,
    /// Whether the board is a full grid, and not another puzzle.
    pub is_full: bool,
    pub is_broken: bool,
    /// The entries before and after the spot.
    pub before: usize,
    pub after: usize,
    /// Chooses the boards.
    pub seed: usize,
}

/// A puzzle and its solution.
fn pair(number: usize) -> (&'static str, &'static str) {
    static ROWS: LazyLock<Vec<String>> = LazyLock::new(|| {
        let mut table = Vec::new();
        let generator = Generator::new(1).unique(false).solutions(true).threads(1);
        generator.write(256, &mut table).unwrap();
        let table = String::from_utf8(table).unwrap();
        table.lines().skip(1).map(String::from).collect()
    });
    ROWS[number % ROWS.len()].split_once(',').unwrap()
}

fn filled(template: &str, number: usize) -> String {
    let (puzzle, solution) = pair(number);
    let text = template.replace("$P", puzzle).replace("$S", solution);
    if text.contains("$G") {
        return text.replace("$G", &spell::rows(puzzle, ""));
    }
    text
}

fn count_boards(template: &str) -> usize {
    let marks = ["$P", "$G", "$S", "$B", "$C", "$J"].iter();
    marks.map(|mark| template.matches(mark).count()).sum()
}

impl Case {
    fn template(&self) -> &'static str {
        let (Loose(template) | Excess(template) | Comment(template)) = self.spot;
        template
    }

    fn board(&self) -> String {
        // A second spelling of an entry's own solution is no other board.
        let valid = if self.is_full {
            pair(self.seed + usize::from(self.template().contains("$S"))).1
        } else {
            pair(self.seed + 1).0
        };
        if !self.is_broken {
            return valid.to_owned();
        }
        // From one repeat to a random digit for every clue.
        let mut rng = fastrand::Rng::with_seed(self.seed as u64);
        let share = [0.0, 0.3, 1.0][self.seed % 3];
        let ruin = |cell| {
            if cell != '.' && rng.f64() < share {
                rng.char('1'..='9')
            } else {
                cell
            }
        };
        spell::broken(&valid.chars().map(ruin).collect::<String>())
    }

    fn text(&self) -> String {
        let board = self.board();
        let spelt = self.spelling.text(&board);
        let planted = filled(self.template(), self.seed)
            .replace("$B", &spelt)
            .replace("$C", &spelt.replace('\n', "\n# "))
            .replace("$J", &self.spelling.json(&board));
        let mut entries: Vec<String> = (0..self.before + self.after)
            .map(|number| filled(self.host.entry, self.seed + 2 + number))
            .collect();
        entries.insert(self.before, planted);
        let body = entries.join(self.host.between);
        [self.host.head, &body, self.host.tail].concat()
    }

    /// Only a file of grids joins its comment lines. In any other, nine of them are no board.
    fn is_scattered(&self) -> bool {
        let has_rows = matches!(self.spelling, Spelling::Rows | Spelling::SpacedRows);
        has_rows && self.template().contains("$C") && !self.host.entry.contains("$G")
    }

    /// Checks the file, and says which promise the run broke.
    pub fn verify(&self, sieve: &Sieve) -> Result<(), String> {
        if self.is_scattered() {
            return Ok(());
        }
        let text = self.text();
        let input = Input::slice(self.host.name, text.as_bytes());
        let summary = sieve.check([input], |_| {}).unwrap();
        let Some(fault) = self.fault_in(&summary) else {
            return Ok(());
        };
        Err(format!(
            "{fault}: {} entries, {} invalid, {} with a solution, {} unchecked, errors {:?}",
            summary.entries,
            summary.invalid,
            summary.with_solution,
            summary.unchecked,
            summary.errors
        ))
    }

    fn fault_in(&self, summary: &Summary) -> Option<&'static str> {
        let mut warnings = summary.warnings.iter();
        let has_warning = warnings.any(|warning| warning.kind == WarningKind::Stray);
        if matches!(self.spot, Comment(_)) {
            let is_excused = summary.all_valid() && summary.unchecked == 1 && has_warning;
            return (!is_excused).then_some("it should be one extra board with only a warning");
        }
        if self.is_broken {
            return summary.all_valid().then_some("a broken board passed");
        }
        if matches!(self.spot, Excess(_)) && summary.invalid == 1 {
            return None;
        }
        let others = (self.before + self.after) * count_boards(self.host.entry);
        let boards = others + count_boards(self.template());
        let seen = summary.entries + summary.with_solution + summary.unchecked;
        (seen < boards as u64).then_some("a valid board was not counted")
    }
}

impl fmt::Display for Case {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let state = if self.is_broken { "broken" } else { "valid" };
        let kind = if self.is_full { "grid" } else { "puzzle" };
        write!(f, "{} {:?}, ", self.host.name, self.spot)?;
        write!(f, "a {state} {kind} as {:?}, ", self.spelling)?;
        write!(f, "{} before, {} after, ", self.before, self.after)?;
        write!(f, "seed {}", self.seed)
    }
}
