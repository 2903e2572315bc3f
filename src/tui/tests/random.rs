use super::server::Response;
use super::*;
use crate::tui::effect::{DiskDone, Effect};
use crate::tui::message::AppMessage;
use crate::tui::update;
use crossterm::event::{MouseButton, MouseEvent, MouseEventKind};

const KEYS: &str = "<F1><F2><F4><F5><F5><F6><F6><F7><F8><Enter><Enter><Enter><Esc><Esc><Esc><Esc><Tab><Tab><Back><Left><Right><Up><Down><Home><End><PgDn><C-z><C-y><C-a><C-w><C-k><C-u><C-p><C-e><C-Left><C-End><C-q>\
    []TL>V@A=SuRDWQKOX-bBxdwvoz/nNMscrUfpFyYgG?jk{}\", 日ﾞ🍵";

#[tokio::test]
async fn ten_thousand_random_events_never_panic() {
    let replies = [
        BAD,
        HALF,
        GOOD,
        "",
        "\x1b[2J\r\n\u{301}\t👩‍👩‍👧",
        "{\"title\": ",
    ];
    let mut rig = Rig::new(
        Server::new(move |_, number| Response::chat(replies[number % replies.len()])),
        "openai:m",
    );
    let keys = parse_keys(KEYS);
    let mut rng = fastrand::Rng::with_seed(1);
    for step in 0..10_000 {
        let kinds = [
            MouseEventKind::Down(MouseButton::Left),
            MouseEventKind::Drag(MouseButton::Left),
            MouseEventKind::ScrollDown,
            MouseEventKind::ScrollUp,
        ];
        let event = match rng.usize(..40) {
            0 => Event::Paste(replies[rng.usize(..replies.len())].repeat(rng.usize(..4))),
            1 => {
                let (width, height) = [
                    (rng.u16(..12), rng.u16(..8)),
                    (rng.u16(..130), rng.u16(..40)),
                ][rng.usize(..2)];
                rig.bench.terminal.backend_mut().resize(width, height);
                Event::Resize(width, height)
            }
            2..6 => Event::Mouse(MouseEvent {
                kind: kinds[rng.usize(..4)],
                column: rng.u16(..100),
                row: rng.u16(..30),
                modifiers: KeyModifiers::NONE,
            }),
            _ => keys[rng.usize(..keys.len())].clone(),
        };
        let app = &mut rig.bench.app;
        update::update(app, AppMessage::Input(event));
        // Random text must name no file to write and no model to fetch.
        for effect in app.outbox.take() {
            match &effect {
                Effect::Disk(_) => {}
                Effect::Call { call, .. } if call.settings.model != "openai:m" => {}
                Effect::RunCases { job, .. } if job.task.settings.model != "openai:m" => {}
                _ => app.outbox.push(effect),
            }
        }
        app.is_quitting = false;
        app.labelling.stop_waiting();
        app.workspace.override_model("openai:m".into());
        if step % 250 == 0 {
            // Random edits soon break the task, and then nothing runs.
            let task = TaskFile::open(rig.folder.path().join("order").to_str().unwrap()).unwrap();
            let opened = DiskDone::TaskOpened(Opened::read(task));
            update::update(app, AppMessage::Disk(Ok(Box::new(opened))));
        }
        rig.send(Event::Resize(0, 0)).await;
        tokio::task::yield_now().await;
    }
    assert!(
        rig.server.requests().len() > 20,
        "only {} calls were made",
        rig.server.requests().len()
    );
}

#[tokio::test]
async fn every_small_size_can_be_drawn() {
    let mut rig = Rig::replying(&[]);
    rig.press("Fbad-enum<Enter>", "scripted").await;
    for (keys, title) in [
        ("", "Errors"),
        ("<F1>", "Help"),
        ("<Esc>r", "Earlier runs"),
        ("<Esc><F4>", "All cases"),
    ] {
        rig.press(keys, "").await;
        for (width, height) in (0..14).chain([71, 72]).flat_map(|width| {
            (0..10)
                .chain([17, 18, 19])
                .map(move |height| (width, height))
        }) {
            rig.resize(width, height).await;
        }
        assert!(rig.screen().contains(title));
    }
}
