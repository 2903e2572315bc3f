//! A scripted HTTP server on loopback. It can split, cut, stall and never end.

use serde_json::{Value, json};
use std::io::{self, BufRead, BufReader, Read, Write};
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

    /// The text of each turn of a Chat Completions request.
    pub fn turns(&self) -> Vec<&str> {
        let turns = self.body["messages"].as_array().unwrap().iter();
        turns
            .map(|turn| turn["content"].as_str().unwrap_or_default())
            .collect()
    }

    pub fn streams(&self) -> bool {
        self.body["stream"] == true || self.head.contains("alt=sse")
    }
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Delivery {
    Whole,
    ByteByByte,
    ByLine,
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
        let event = json!({"choices": [{"delta": {"content": text}}]});
        Self::new(200, format!("data: {event}\n\n")).delivered(Delivery::Stall)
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
        let respond = Arc::new(respond);
        let requests = server.requests.clone();
        std::thread::spawn(move || {
            for stream in listener.incoming().flatten() {
                let respond = respond.clone();
                let requests = requests.clone();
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
) -> io::Result<()> {
    let request = read_request(&stream)?;
    let number = {
        let mut requests = requests.lock().unwrap();
        requests.push(request.clone());
        requests.len() - 1
    };
    let response = respond(&request, number);

    stream.set_nodelay(true)?;
    let Response {
        status, headers, ..
    } = &response;
    let opening = format!("HTTP/1.1 {status} X\r\nconnection: close\r\n{headers}");
    if request.head.starts_with("head") {
        let length = response.body.len();
        return write!(stream, "{opening}content-length: {length}\r\n\r\n");
    }
    let head = format!("{opening}transfer-encoding: chunked\r\n\r\n");
    stream.write_all(head.as_bytes())?;
    send_body(&mut stream, &response.body, response.delivery)
}

fn read_request(stream: &TcpStream) -> io::Result<Request> {
    let mut reader = BufReader::new(stream);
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
    if let Some(length) = request.header("content-length") {
        let mut body = vec![0; length.parse().unwrap()];
        reader.read_exact(&mut body)?;
        request.body = serde_json::from_slice(&body).unwrap_or_default();
    }
    Ok(request)
}

fn send_body(stream: &mut TcpStream, body: &[u8], delivery: Delivery) -> io::Result<()> {
    match delivery {
        Delivery::Whole => send_chunk(stream, body)?,
        Delivery::ByteByByte => {
            for byte in body.chunks(1) {
                send_chunk(stream, byte)?;
            }
        }
        Delivery::ByLine => {
            for line in body.split_inclusive(|byte| *byte == b'\n') {
                send_chunk(stream, line)?;
            }
        }
        Delivery::Stall => {
            send_chunk(stream, body)?;
            // Returns when the client leaves.
            return stream.read(&mut [0]).map(drop);
        }
        Delivery::Endless => loop {
            send_chunk(stream, body)?;
        },
    }
    stream.write_all(b"0\r\n\r\n")
}

fn send_chunk(stream: &mut TcpStream, chunk: &[u8]) -> io::Result<()> {
    // An empty chunk would end the body.
    if chunk.is_empty() {
        return Ok(());
    }
    let length = format!("{:x}\r\n", chunk.len());
    stream.write_all(&[length.as_bytes(), chunk, b"\r\n"].concat())
}
