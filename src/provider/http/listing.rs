//! Asks a provider which models it offers, page by page.

use super::Http;
use crate::provider::reader::Reader;
use crate::provider::{Failure, api};
use serde_json::Value;
use std::time::Duration;
use tokio::time::Instant;

const LISTING_PATIENCE: Duration = Duration::from_secs(5);
/// Ends a list of models whose pages never do.
const LISTING_PAGES: usize = 50;

impl Http {
    /// The names of the models that the provider offers.
    pub async fn models(&self) -> Result<Vec<String>, Failure> {
        let api = self.endpoint.api;
        let mut path = api.defaults().models_path.to_owned();
        let mut names = Vec::new();
        for _ in 0..LISTING_PAGES {
            let page = self.listing_page(&path).await?;
            let models = page["data"].as_array().or(page["models"].as_array());
            for model in models.into_iter().flatten() {
                if let Some(name) = model["id"].as_str().or(model["name"].as_str()) {
                    names.push(self.endpoint.hide(api::bare_model_name(name)));
                }
            }
            match api.next_models_path(&page) {
                Some(next) if next != path => path = next,
                _ => break,
            }
        }
        Ok(names)
    }

    async fn listing_page(&self, path: &str) -> Result<Value, Failure> {
        let url = self.endpoint.url(path);
        let request = self
            .client
            .get(url.clone())
            .headers(self.endpoint.headers.clone())
            .timeout(LISTING_PATIENCE);
        let mut response = request
            .send()
            .await
            .map_err(|error| self.unreachable(&url, error))?;
        let mut reader = Reader::new(&self.endpoint, LISTING_PATIENCE, Instant::now());
        let page = reader.whole(&mut response).await;
        if response.status().is_success() {
            return page;
        }
        let status = Some(response.status().as_u16());
        let body = String::from_utf8_lossy(&reader.body);
        Err(self.failure(status, response.headers(), &body, None))
    }
}

#[cfg(test)]
mod tests {
    use crate::error::Result;
    use crate::provider::{BaseUrl, Connector};
    use crate::task::config::Config;
    use serde_json::{Value, json};
    use std::io::{BufRead, BufReader, Write};
    use std::net::TcpListener;

    /// Lists the models of a server that gives each page to a request that holds its mark.
    async fn list(provider: &str, pages: Vec<(&'static str, u16, Value)>) -> Result<Vec<String>> {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let url = format!("http://{}", listener.local_addr().unwrap());
        std::thread::spawn(move || {
            for (mark, status, page) in pages {
                let (mut stream, _) = listener.accept().unwrap();
                let lines = BufReader::new(&stream).lines().map(|line| line.unwrap());
                let head: String = lines.take_while(|line| !line.is_empty()).collect();
                assert!(head.contains(mark), "{head}");
                write!(
                    stream,
                    "HTTP/1.1 {status} X\r\nconnection: close\r\n\r\n{page}"
                )
                .unwrap();
            }
        });
        let connector = Connector {
            base_url: Some(BaseUrl::for_any_provider(&url)),
            environment: |_| None,
            ..Connector::new(Config::default())
        };
        connector.models(provider).await
    }

    #[tokio::test]
    async fn every_page_of_models_is_listed() {
        let pages = vec![
            (
                "limit=1000",
                200,
                json!({"data": [{"id": "a"}], "has_more": true, "last_id": "a"}),
            ),
            (
                "after_id=a",
                200,
                json!({"data": [{"id": "b"}], "has_more": false, "last_id": "b"}),
            ),
        ];
        assert_eq!(list("anthropic", pages).await.unwrap(), ["a", "b"]);
        let pages = vec![
            (
                "pageSize=1000",
                200,
                json!({"models": [{"name": "models/a"}], "nextPageToken": "x="}),
            ),
            (
                "pageToken=x%3D",
                200,
                json!({"models": [{"name": "models/b"}]}),
            ),
        ];
        assert_eq!(list("gemini", pages).await.unwrap(), ["a", "b"]);
    }

    #[tokio::test]
    async fn a_refused_listing_is_not_an_empty_one() {
        let pages = vec![("/models", 401, json!({"error": "Who are you"}))];
        let message = list("openai", pages).await.unwrap_err().message;
        assert!(message.contains("Who are you. Check the key"), "{message}");
    }
}
