;;; browser.el --- The HTML report, in headless Chromium  -*- lexical-binding: t; -*-

;; SPDX-License-Identifier: GPL-3.0-or-later

;;; Commentary:

;; What `make test-report' runs.  A script is added to a real report, uses the
;; page as a reader would, and leaves what it saw in the document.

;;; Code:

(require 'support)

(defconst browser-reader "<script>
const text = (selector) => document.querySelector(selector).textContent;
const press = (key) => document.dispatchEvent(new KeyboardEvent('keydown', {key}));
const seen = {first: text('#about h2'), last: text('#screen'), today: text('#mismatch .today')};
seen.markup = document.querySelectorAll('img, main b').length;
press('ArrowLeft'); press('ArrowLeft');
seen.start = text('#screen');
document.querySelectorAll('#steps button')[1].click();
seen.clicked = text('#steps [aria-current]');
seen.colours = [...document.querySelectorAll('#screen span')]
  .map((span) => getComputedStyle(span).backgroundColor).join();
press('ArrowDown');
seen.second = text('#about h2');
document.body.textContent = 'SEEN' + encodeURIComponent(JSON.stringify(seen)) + 'SEEN';
</script>"
  "The script that reads the page.")

(defun browser-read (file)
  "Return an alist of what the reader saw in the report FILE."
  (support-write "read.html" (concat (support-read file) browser-reader))
  (let ((page (with-output-to-string
                (apply #'call-process "chromium" nil (list standard-output nil) nil
                       `(,@(and (zerop (user-uid)) '("--no-sandbox"))
                         "--headless" "--disable-gpu" "--disable-quic" "--no-first-run"
                         "--disable-sync" "--disable-background-networking"
                         "--disable-component-update"
                         ,(concat "--user-data-dir=" (expand-file-name "profile"))
                         "--dump-dom" ,(concat "file://" (expand-file-name "read.html")))))))
    (should (string-match "SEEN\\(%7B.*\\)SEEN" page))
    (json-read-from-string (decode-coding-string (url-unhex-string (match-string 1 page)) 'utf-8))))

(support-deftest browser-report-steps-through-a-failed-replay
  (let* ((markup "</script><img src=x><b>")
         (scripts (cl-mapcar #'cons (support-numbered 2)
                             `((,support-proven)
                               ((type-text :text ,markup)
                                ((check :expectation "word" :shows "GOOD") ,@support-pass)))))
         (init (lambda (word)
                 `((insert (propertize ,word 'font-lock-face '(:background "#ff8800")))))))
    (support-expect (support-run :scripts scripts :init (funcall init "GOOD")
                                 :env '("LLM_TEST_MODE=record"))
                    0)
    (support-expect (support-run :init (funcall init "WRONG")
                                 :env '("LLM_TEST_MODE=replay" "LLM_TEST_REPORT_DIR=out"))
                    1)
    (let-alist (browser-read "out/index.html")
      (should (equal (list .first .second .markup)
                     '("llm-test/a/2 failed" "llm-test/a/1 passed with drift" 0)))
      (should (string-search (concat "WRONG" markup) .last))
      (should (string-search "WRONG" .today))
      (should-not (string-search markup .start))
      (should (string-search "type-text" .clicked))
      (should (string-search "rgb(255, 136, 0)" .colours)))))

(provide 'browser)
;;; browser.el ends here
