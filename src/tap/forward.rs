//! One request, from the app to its upstream and back.

use super::backlog::Backlog;
use super::recording::{KEPT_BYTES, Recording};
use super::relay::Relay;
use super::route::{Routes, end_to_end};
use crate::error::{Error, Result};
use crate::provider::api::logged::api_of_path;
use crate::provider::passage::Passage;
use crate::wording::phrase;
use futures_util::{StreamExt, stream};
use http_body_util::{BodyExt, BodyStream, StreamBody};
use hyper::body::{Bytes, Frame, Incoming};
use hyper::ext::ReasonPhrase;
use hyper::header::{CONNECTION, CONTENT_TYPE, HOST, HeaderValue, UPGRADE};
use hyper::upgrade::OnUpgrade;
use hyper::{Method, Request, Response, StatusCode};
use hyper_util::rt::TokioIo;
use reqwest::{Body, Url};
use serde_json::json;

pub async fn answer(
    request: Request<Incoming>,
    routes: &Routes,
    backlog: &Backlog,
) -> Response<Relay> {
    let Some((passage, rest)) = routes.find(request.method(), request.uri()) else {
        let advice = "nothing is at this path; use an address that `reask tap` gave";
        return own_error(StatusCode::NOT_FOUND, advice);
    };
    let forwarded = match passage.url(rest) {
        Ok(url) if opens_socket(&request) => upgrade(request, passage, url).await,
        Ok(url) => forward(request, passage, url, backlog).await,
        Err(error) => Err(error),
    };
    forwarded.unwrap_or_else(|error| own_error(StatusCode::BAD_GATEWAY, &error.message))
}

async fn forward(
    request: Request<Incoming>,
    passage: &Passage,
    url: Url,
    backlog: &Backlog,
) -> Result<Response<Relay>> {
    let (head, body) = request.into_parts();
    let headers = end_to_end(&head.headers);
    let calls_a_model = head.method == Method::POST && api_of_path(url.path()).is_some();
    if !calls_a_model {
        let body = Body::wrap(body);
        let response = passage.send(head.method, url, headers, body).await?;
        return Ok(relay(response, None));
    }
    let (kept, body) = keep(body).await?;
    let mut recording = Recording::begin(url.clone(), head.headers, kept, backlog.clone());
    match passage.send(head.method, url, headers, body).await {
        Ok(response) => {
            recording.answered(response.status(), response.headers());
            Ok(relay(response, Some(recording)))
        }
        Err(error) => {
            recording.fail(error.message.clone());
            Err(error)
        }
    }
}

/// A copy of a call's body, unless it is too large for that, and the body to send.
async fn keep(mut body: Incoming) -> Result<(Option<Bytes>, Body)> {
    let mut read = Vec::new();
    while let Some(frame) = body.frame().await {
        let frame =
            frame.map_err(|error| Error::new(phrase!("the request broke off: {error}", error)))?;
        if let Some(data) = frame.data_ref() {
            read.extend_from_slice(data);
        }
        if read.len() > KEPT_BYTES {
            let start = stream::iter([Ok(Frame::data(Bytes::from(read)))]);
            let whole = StreamBody::new(start.chain(BodyStream::new(body)));
            return Ok((None, Body::wrap(whole)));
        }
    }
    let whole = Bytes::from(read);
    Ok((Some(whole.clone()), whole.into()))
}

fn relay(from_upstream: reqwest::Response, recording: Option<Recording>) -> Response<Relay> {
    let (head, body) = Response::<Body>::from(from_upstream).into_parts();
    let mut response = Response::new(Relay::new(body, recording));
    *response.status_mut() = head.status;
    *response.headers_mut() = end_to_end(&head.headers);
    if let Some(reason) = head.extensions.get::<ReasonPhrase>() {
        response.extensions_mut().insert(reason.clone());
    }
    response
}

/// An SDK opens its WebSockets at the same address, so they pass too, unrecorded.
fn opens_socket(request: &Request<Incoming>) -> bool {
    let protocol = request.headers().get(UPGRADE);
    protocol.is_some_and(|name| name.as_bytes().eq_ignore_ascii_case(b"websocket"))
}

async fn upgrade(
    mut request: Request<Incoming>,
    passage: &Passage,
    url: Url,
) -> Result<Response<Relay>> {
    let app = hyper::upgrade::on(&mut request);
    let (head, body) = request.into_parts();
    let mut headers = head.headers;
    headers.remove(HOST);
    let body = Body::wrap(body);
    let upstream = passage.send(head.method, url, headers, body).await?;
    if upstream.status() != StatusCode::SWITCHING_PROTOCOLS {
        return Ok(relay(upstream, None));
    }
    let mut response = Response::new(Relay::new(Body::default(), None));
    *response.status_mut() = upstream.status();
    *response.headers_mut() = upstream.headers().clone();
    tokio::spawn(join(app, upstream));
    Ok(response)
}

async fn join(app: OnUpgrade, upstream: reqwest::Response) {
    if let (Ok(app), Ok(mut upstream)) = (app.await, upstream.upgrade().await) {
        // Each end learns of a failure when its connection closes.
        let _ = tokio::io::copy_bidirectional(&mut TokioIo::new(app), &mut upstream).await;
    }
}

/// In a shape from which every SDK shows the message.
fn own_error(status: StatusCode, message: &str) -> Response<Relay> {
    let error = json!({"error": {"type": "reask_tap", "message": format!("reask tap: {message}")}});
    let mut response = Response::new(Relay::new(error.to_string().into(), None));
    *response.status_mut() = status;
    let headers = response.headers_mut();
    headers.insert(CONTENT_TYPE, HeaderValue::from_static("application/json"));
    // The request's body may be unread.
    headers.insert(CONNECTION, HeaderValue::from_static("close"));
    response
}
