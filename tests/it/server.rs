//! A scripted HTTP server on loopback. It can split, cut, stall and never end.

use serde_json::{Value, json};
use std::io::{BufRead, BufReader, Read, Write};
use std::net::{TcpListener, TcpStream};
use std::sync::{Arc, Mutex};

#[derive(Debug, Clone)]
pub struct Request {
    /// The request line and the headers, in lower case.
    pub head: String,
    pub body: Value,
}

impl Request {
    pub fn header(&self, name: &str) -> Option<&str> {
        self.head
            .lines()
            .find_map(|line| line.strip_prefix(name)?.strip_prefix(": "))
    }

    pub fn streams(&self) -> bool {
        self.body["stream"] == true || self.head.contains("alt=sse")
    }
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Delivery {
    Whole,
    ByteByByte,
    /// Sends the body, and then nothing until the client leaves.
    Stall,
    /// Sends the body again and again.
    Endless,
}

#[derive(Debug, Clone)]
pub struct Response {
    pub status: u16,
    pub headers: String,
    pub body: Vec<u8>,
    pub delivery: Delivery,
}

impl Response {
    pub fn new(status: u16, body: impl ToString) -> Self {
        Self {
            status,
            headers: "retry-after-ms: 1\r\n".into(),
            body: body.to_string().into(),
            delivery: Delivery::Whole,
        }
    }

    /// A streamed Chat Completions reply.
    pub fn chat(text: &str) -> Self {
        let event = json!({
            "choices": [{"delta": {"content": text}, "finish_reason": "stop"}],
            "usage": {"prompt_tokens": 20, "completion_tokens": 5},
        });
        Self::new(200, format!("data: {event}\n\ndata: [DONE]\n\n"))
    }

    /// The start of one, which never goes on.
    pub fn stalled(text: &str) -> Self {
        Self::new(
            200,
            format!(
                "data: {}\n\n",
                json!({"choices": [{"delta": {"content": text}}]})
            ),
        )
        .delivered(Delivery::Stall)
    }

    pub fn delivered(self, delivery: Delivery) -> Self {
        Self { delivery, ..self }
    }
}

pub struct Server {
    pub url: String,
    requests: Arc<Mutex<Vec<Request>>>,
}

impl Server {
    /// `respond` is given each request and its number, from 0.
    pub fn new(respond: impl Fn(&Request, usize) -> Response + Send + Sync + 'static) -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let server = Self {
            url: format!("http://{}", listener.local_addr().unwrap()),
            requests: Arc::default(),
        };
        let (respond, requests) = (Arc::new(respond), server.requests.clone());
        std::thread::spawn(move || {
            for stream in listener.incoming().flatten() {
                let (respond, requests) = (respond.clone(), requests.clone());
                std::thread::spawn(move || serve(stream, &requests, &*respond));
            }
        });
        server
    }

    /// Gives these responses in turn, and then the last again.
    pub fn scripted(responses: Vec<Response>) -> Self {
        Self::new(move |_, number| responses[number.min(responses.len() - 1)].clone())
    }

    pub fn replying(replies: &[&str]) -> Self {
        Self::scripted(replies.iter().map(|reply| Response::chat(reply)).collect())
    }

    pub fn requests(&self) -> Vec<Request> {
        self.requests.lock().unwrap().clone()
    }
}

fn serve(
    mut stream: TcpStream,
    requests: &Mutex<Vec<Request>>,
    respond: &dyn Fn(&Request, usize) -> Response,
) -> std::io::Result<()> {
    let mut reader = BufReader::new(stream.try_clone()?);
    let head: String = (&mut reader)
        .lines()
        .map_while(Result::ok)
        .take_while(|line| !line.is_empty())
        .map(|line| line.to_lowercase() + "\n")
        .collect();
    let mut request = Request {
        head,
        body: Value::Null,
    };
    let mut body = vec![
        0;
        request
            .header("content-length")
            .map_or(0, |length| length.parse().unwrap())
    ];
    reader.read_exact(&mut body)?;
    request.body = serde_json::from_slice(&body).unwrap_or_default();
    let number = {
        let mut requests = requests.lock().unwrap();
        requests.push(request.clone());
        requests.len() - 1
    };
    let Response {
        status,
        headers,
        body,
        delivery,
    } = respond(&request, number);
    stream.set_nodelay(true)?;
    if request.head.starts_with("head") {
        return write!(
            stream,
            "HTTP/1.1 {status} X\r\nconnection: close\r\ncontent-length: {}\r\n\r\n",
            body.len()
        );
    }
    stream.write_all(
        format!("HTTP/1.1 {status} X\r\nconnection: close\r\ntransfer-encoding: chunked\r\n{headers}\r\n").as_bytes(),
    )?;
    let chunks = body.chunks(if delivery == Delivery::ByteByByte {
        1
    } else {
        usize::MAX
    });
    for chunk in chunks.cycle().take(if delivery == Delivery::Endless {
        usize::MAX
    } else if delivery == Delivery::ByteByByte {
        body.len()
    } else {
        1
    }) {
        stream
            .write_all(&[format!("{:x}\r\n", chunk.len()).as_bytes(), chunk, b"\r\n"].concat())?;
    }
    if delivery == Delivery::Stall {
        reader.read(&mut [0]).map(drop)
    } else {
        stream.write_all(b"0\r\n\r\n")
    }
}
