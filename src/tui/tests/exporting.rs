//! The way back to the app.

use super::*;

#[tokio::test]
async fn the_exported_request_is_the_one_that_a_run_sends() {
    let choice = serde_json::json!({"message": {"content": GOOD}, "finish_reason": "stop"});
    let whole = server::Response::new(200, serde_json::json!({"choices": [choice]}));
    let mut rig = Rig::launched(Server::scripted(vec![whole]), "openai:m", |launch| {
        launch.overrides.model.stream = Some(false);
    });
    rig.resize(80, 24).await;
    rig.press("<Enter>丁寧に<Esc><C-p>export json<Enter>", "Copy it")
        .await;
    rig.press("c<F5>", "✓ valid").await;
    let copied: serde_json::Value = serde_json::from_str(&rig.bench.host.clipboard).unwrap();
    assert_eq!(copied, rig.server.requests()[0].body);
    assert!(rig.bench.host.clipboard.contains("丁寧に"));
}

#[tokio::test]
async fn each_program_goes_to_a_file_and_replaces_none() {
    let mut rig = Rig::small(&[], |_| {}).await;
    for format in ["curl", "python", "typescript"] {
        rig.press(&format!("<C-p>export {format}<Enter>"), "Copy it")
            .await;
        rig.press(&format!("s{}<Enter>", rig.path(format)), "Saved")
            .await;
        let text = rig.read(format);
        assert!(text.contains("Read the order.") && !text.contains("sk-test"));
    }
    rig.press("<C-p>export json<Enter>", "Copy it").await;
    rig.press(&format!("s{}<Enter>", rig.path("curl")), "Replace it?")
        .await;
    rig.press("<Enter>", "").await;
    assert!(rig.read("curl").contains("curl "));
}
