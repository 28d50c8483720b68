mod pdf;
mod rows;
