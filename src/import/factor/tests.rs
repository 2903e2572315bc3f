//! Logs as apps write them, and the prompts that a person would find in them.

use super::*;
use crate::prompt::template::{Template, variable};
use crate::task::Case;

const TICKETS: [&str; 6] = [
    "Hi team,\nMy order 1042 never came. Please find it.\nThanks",
    "Hi team,\nThe lid is cracked. Give me a refund.\nThanks, Bo",
    "Hello,\nI was charged twice in March.",
    "Please cancel my plan. It is too dear.",
    "Please cancel my plan. I am moving.",
    "Subject: login\n\nThe page hangs.",
];

fn divided<S: Sorter>(requests: Vec<Vec<String>>) -> Vec<Vec<Vec<String>>> {
    let mut sorter = S::default();
    for texts in &requests {
        sorter.see(texts);
    }
    sorter.settle();
    let mut groups: Vec<Vec<Vec<String>>> = Vec::new();
    for texts in requests {
        let key = sorter.key(&texts);
        match groups.iter_mut().find(|group| sorter.key(&group[0]) == key) {
            Some(group) => group.push(texts),
            None => groups.push(vec![texts]),
        }
    }
    groups
}

/// The templates, once they are seen to give every request again.
fn framed(requests: &[Vec<String>]) -> Vec<String> {
    let mut framing = Framing::default();
    for texts in requests {
        framing.find_anchors(texts);
    }
    for texts in requests {
        framing.find_edges(texts);
    }
    let frame = framing.finish(Beside::Nothing);
    for texts in requests {
        let Case {
            input, mut vars, ..
        } = frame.case(texts);
        vars.insert("input".into(), input.into());
        for (source, text) in frame.templates().iter().zip(texts) {
            let template = Template::untrimmed(source).unwrap();
            let rendered = template.render(&|name| vars.get(name).map(variable), &Vec::new);
            assert_eq!(&rendered.unwrap(), text, "{source:?}");
        }
    }
    frame.templates()
}

/// Each prompt as its templates, with `|` between them.
fn prompts(requests: impl IntoIterator<Item = (String, String)>) -> Vec<String> {
    let requests = requests
        .into_iter()
        .map(|(system, user)| vec![system, user]);
    let groups = divided::<VariantSorter>(requests.collect()).into_iter();
    let groups = groups.flat_map(divided::<InstructionSorter>);
    groups.map(|group| framed(&group).join("|")).collect()
}

/// The requests that these prompts give, each with every input.
fn filled(prompts: &[&str], inputs: &[&str]) -> Vec<(String, String)> {
    let mut requests = Vec::new();
    for input in inputs {
        for prompt in prompts {
            let (system, user) = prompt.split_once('|').unwrap();
            requests.push((system.into(), user.replace("{{ input }}", input)));
        }
    }
    requests
}

#[test]
fn a_prompt_is_found_again() {
    let japanese = ["昨日、田中さんが来た。", "昨日、佐藤さんが来た。"];
    let alike = ["The total is 120.50.", "The total is 130.50."];
    let titled = ["Dr. Abe called", "Dr. Ito called"];
    let json = ["{\n  \"name\": \"A\"\n}", "{\n  \"name\": \"B\"\n}"];
    for prompt in [
        "Be brief.|{{ input }}",
        "|Extract the order.\n\n{{ input }}",
        "|Extract the order: {{ input }}",
        "|Extract the order. {{ input }}",
        "|{{ input }}\n\nReply in JSON.",
        "|Read this.\r\n<text>{{ input }}</text>\r\nReply in JSON.\r\n",
        "|Classify this review: \"{{ input }}\"",
        "|Ticket:\n```\n{{ input }}\n```",
        "|Give {\"a\": 1} for this:\n{{ input }}",
        "|次の文から人名を抽出してください。{{ input }}",
        "|次の文から人名を抽出してください：「{{ input }}」",
    ] {
        for inputs in [&TICKETS[..], &japanese, &alike, &titled, &json] {
            assert_eq!(prompts(filled(&[prompt], inputs)), [prompt], "{inputs:?}");
        }
    }
    let after = "|{{ input }}上記の文から人名を抽出してください。";
    assert_eq!(prompts(filled(&[after], &japanese)), [after]);
}

#[test]
fn other_instructions_are_other_prompts() {
    for pair in [
        [
            "S|Extract the people:\n\n{{ input }}",
            "S|Extract the places:\n\n{{ input }}",
        ],
        [
            "S|{{ input }}\n\nList the people.",
            "S|{{ input }}\n\nRate the mood.",
        ],
        [
            "S|Be careful.\nExtract names.\n{{ input }}",
            "S|Be careful.\nClassify it.\n{{ input }}",
        ],
        [
            "S|Extract names.\n{{ input }}",
            "S|Extract names.\n{{ input }}\nUse JSON nulls.",
        ],
        [
            "S|Nenne alle Personen im Text:\n{{ input }}",
            "S|Bewerte den Ton hier:\n{{ input }}",
        ],
        [
            "S|人名を抽出してください。{{ input }}",
            "S|感情を分類してください。{{ input }}",
        ],
        ["S|Summarize this:\n{{ input }}", "S|{{ input }}"],
        [
            "You are a clerk.|{{ input }}",
            "You are a judge.|{{ input }}",
        ],
        ["Give 3 tags.|{{ input }}", "Give 5 tags.|{{ input }}"],
        [
            "Help.\n\nTask: find names|{{ input }}",
            "Help.\n\nTask: rate it|{{ input }}",
        ],
    ] {
        assert_eq!(prompts(filled(&pair, &TICKETS)), pair);
    }
}

#[test]
fn a_prompt_that_is_used_once_is_a_task_too() {
    let mut requests = filled(&["S|Extract the people:\n{{ input }}"], &TICKETS);
    requests.extend(filled(
        &["S|Classify it:\n{{ input }}", "T|{{ input }}"],
        &["x"],
    ));
    let expected = [
        "S|Extract the people:\n{{ input }}",
        "S|{{ input }}",
        "T|{{ input }}",
    ];
    assert_eq!(prompts(requests), expected);
    let once = [
        "S|Extract the people:\n{{ input }}",
        "S|Classify it:\n{{ input }}",
    ];
    assert_eq!(prompts(filled(&once, &["x"])).len(), 2);
}

#[test]
fn a_thousand_inputs_that_begin_alike_are_one_task() {
    let ticket = |number: usize| format!("{} #{number}", TICKETS[number % TICKETS.len()]);
    let inputs: Vec<String> = (0..1000).map(ticket).collect();
    let inputs: Vec<&str> = inputs.iter().map(String::as_str).collect();
    for prompt in ["|{{ input }}", "S|Extract the order:\n{{ input }}"] {
        assert_eq!(prompts(filled(&[prompt], &inputs)), [prompt]);
    }
}

#[test]
fn labels_and_requests_within_some_inputs_divide_nothing() {
    let invoice = |number: usize| match number % 3 {
        0 => format!("Invoice {number}\nReturn address: Kobe\nList price: 5"),
        1 => format!("Dear Bo,\nPlease find the details below:\nitem {number}"),
        _ => format!("請求書 {number}\n以下の口座にお振込みください。"),
    };
    let inputs: Vec<String> = (0..30)
        .map(invoice)
        .chain(TICKETS.map(String::from))
        .collect();
    let inputs: Vec<&str> = inputs.iter().map(String::as_str).collect();
    for prompt in [
        "Read invoices.\nReply in JSON.|{{ input }}",
        "|Extract it:\n{{ input }}",
    ] {
        assert_eq!(prompts(filled(&[prompt], &inputs)), [prompt]);
    }
}

#[test]
fn values_in_the_system_text_are_vars() {
    let names = ["Aiko Tanaka", "Bo", "Cy Young", "Di", "Ed", "Flo"];
    for system in [
        "Today is {{ date }}. Extract the order.",
        "今日は{{ date }}です。注文を抽出してください。",
        "Today is {{ date }}. You take orders for a shop.\nThe user's name is {{ name }}.",
        "Answer from what is given.\n\nContext:\n{{ context }}\n\nReply in JSON.",
    ] {
        for count in [2, 6] {
            let requests = (0..count).map(|number| {
                let passage = format!(
                    "{}\nIt was filed by the desk of {}",
                    TICKETS[5 - number],
                    names[number]
                );
                let system = system.replace(
                    "{{ date }}",
                    &format!("2026-03-0{}", number / 2 + count % 3 * number),
                );
                let system = system.replace("{{ name }}", names[number]);
                (
                    system.replace("{{ context }}", &passage),
                    format!("q{number}"),
                )
            });
            let found = prompts(requests);
            if system.starts_with("今日") {
                assert!(
                    found.len() == 1 && found[0].starts_with("今日は{{ date }}"),
                    "{found:?}"
                );
            } else {
                assert_eq!(found, [format!("{system}|{{{{ input }}}}")]);
            }
        }
    }
}

#[test]
fn a_passage_and_a_question_are_a_var_and_the_input() {
    let user = |(number, passage)| format!("Context:\n{passage}\n\nQuestion: why {number}?");
    let requests = TICKETS
        .iter()
        .enumerate()
        .map(|pair| (String::new(), user(pair)));
    let expected = "|Context:\n{{ context }}\n\nQuestion: {{ input }}";
    assert_eq!(prompts(requests), [expected]);
}

#[test]
fn any_texts_are_given_again() {
    let pieces: Vec<&str> =
        "Extract it:|\n|\r\n| |\"|「|」|。|日本|{|}|{{|{%|[\"|Question:|. |1|<a>|</a>|a b c."
            .split('|')
            .collect();
    let mut random = fastrand::Rng::with_seed(1);
    let mut text = || -> String {
        let picked = (0..random.usize(..5)).map(|_| pieces[random.usize(..pieces.len())]);
        picked.collect()
    };
    for _ in 0..200 {
        let (before, after) = (text(), text());
        let mut one = || format!("{before}{}{after}", text());
        framed(&[vec![one(), one()], vec![one(), one()], vec![one(), one()]]);
    }
}
