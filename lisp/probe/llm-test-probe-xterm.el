;;; llm-test-probe-xterm.el --- What an xterm sends  -*- lexical-binding: t; -*-

;; SPDX-License-Identifier: GPL-3.0-or-later

;;; Commentary:

;; Runs in the child.  Spells keys and pastes as the bytes of an xterm whose
;; `modifyOtherKeys' is 1, as Emacs sets it, and whose Meta sends ESC.

;;; Code:

(defvar xterm-function-map)

(defconst llm-test-probe--ascii-keys '((return . ?\r) (tab . ?\t) (escape . ?\e) (backspace . ?\d))
  "The keys that have a name on a window system, and a character on a terminal.")

(defconst llm-test-probe--letter-keys
  '((up . ?A) (down . ?B) (right . ?C) (left . ?D) (end . ?F) (home . ?H)
    (f1 . ?P) (f2 . ?Q) (f3 . ?R) (f4 . ?S))
  "The keys whose escape sequence ends in a letter.")

(defconst llm-test-probe--numbered-keys
  '((insert . 2) (delete . 3) (prior . 5) (next . 6) (f5 . 15) (f6 . 17) (f7 . 18) (f8 . 19)
    (f9 . 20) (f10 . 21) (f11 . 23) (f12 . 24) (menu . 29))
  "The keys whose escape sequence has a number and ends in a tilde.")

(defun llm-test-probe--decodable (format &rest arguments)
  "Return the list of bytes that FORMAT makes of ARGUMENTS, if Emacs knows them."
  (let ((bytes (apply #'format format arguments))
        (is-key (lambda (binding) (or (arrayp binding) (functionp binding)))))
    ;; A package that has spoilt the terminal's keymap must still get the bytes.
    (and (or (funcall is-key (lookup-key xterm-function-map bytes))
             (funcall is-key (lookup-key input-decode-map bytes)))
         (append bytes nil))))

(defun llm-test-probe--character-bytes (event)
  "Return the bytes for EVENT, a character with modifiers, or nil if it has none."
  (let* ((control (logxor ?\C-% ?%))
         (is-meta (/= (logand event ?\M-\0) 0))
         (unmeta (logand event (lognot ?\M-\0)))
         (character (cond ((eq unmeta ?\C-\s) 0) ((eq unmeta ?\C-/) ?\C-_) (t unmeta)))
         (uncontrolled (logxor character control)))
    (cond
     ;; The terminal's driver turns this byte into a quit.
     ((eq character ?\C-g) nil)
     ((characterp character) (if is-meta (list ?\e character) (list character)))
     ((< ?\s uncontrolled ?\d)
      ;; Emacs knows each character either with Shift or without it.
      (let ((code (if is-meta 7 5)))
        (or (llm-test-probe--decodable "\e[27;%d;%d~" code uncontrolled)
            (llm-test-probe--decodable "\e[27;%d;%d~" (1+ code) uncontrolled)))))))

(defun llm-test-probe--function-key-bytes (event)
  "Return the bytes for EVENT, a function key's symbol, or nil if it has none."
  (let* ((modifiers (event-modifiers event))
         (key (event-basic-type event))
         (code (1+ (apply #'+ (mapcar (lambda (modifier)
                                        (or (cdr (assq modifier '((shift . 1) (meta . 2)
                                                                  (control . 4))))
                                            16))
                                      modifiers))))
         (character (cdr (assq key llm-test-probe--ascii-keys)))
         (letter (cdr (assq key llm-test-probe--letter-keys)))
         (number (cdr (assq key llm-test-probe--numbered-keys))))
    (cond ((eq event 'backtab) (append "\e[Z" nil))
          ((and character (not modifiers)) (list character))
          ((and character (equal modifiers '(meta))) (list ?\e character))
          (character (llm-test-probe--decodable "\e[27;%d;%d~" code character))
          ((and letter modifiers) (llm-test-probe--decodable "\e[1;%d%c" code letter))
          (letter (list ?\e ?O letter))
          ((and number modifiers) (llm-test-probe--decodable "\e[%d;%d~" number code))
          (number (llm-test-probe--decodable "\e[%d~" number)))))

(defun llm-test-probe--terminal-events (event)
  "Return the events that Emacs reads from a terminal for the key EVENT.
A key stays an event if an xterm has no bytes that Emacs would take for it."
  (or (if (integerp event)
          (llm-test-probe--character-bytes event)
        (llm-test-probe--function-key-bytes event))
      (list event)))

(defun llm-test-probe--paste-bytes (text)
  "Return the bytes with which an xterm pastes TEXT."
  ;; An xterm blanks these controls, so that the text cannot end the paste.
  (let ((safe (replace-regexp-in-string "[\0\^d\^e\b\e\d]" " " text t t)))
    (append "\e[200~"
            (encode-coding-string (replace-regexp-in-string "\r?\n" "\r" safe t t) 'utf-8-unix)
            "\e[201~"
            nil)))

(provide 'llm-test-probe-xterm)
;;; llm-test-probe-xterm.el ends here
